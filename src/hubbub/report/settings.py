"""Options of a study's tables."""

from hubbub.options import options


@options
class View:
    """One table of a study: a row for each system, with figures from the test set."""

    title: str
    """Its caption. The corpus's name is added."""
    metrics: tuple[str, ...] = ("wer",)
    """`wer`, `cer`, `oov`, `sub`, `del` or `ins`, in percent; `rtf`; or any metric of `metrics.tsv`, such as
    `accuracy`, `correctness`, `sentence_accuracy` and `speaker_deviation`."""
    by: str | None = None
    """A metadata column, such as `gender`. Each of its values gets columns of its own. A corpus that lacks
    it gets no table."""
    conditions: tuple[str, ...] = ()
    """By default, all of the study's."""
    systems: tuple[str, ...] = ()
    """By default, all of the study's that have these metrics."""
    against: str | None = None
    """A baseline system. Adds the percentage of its errors that each system removes, with a p-value."""
    note: str = ""
    """Text under the table."""
