"""Gather the scored folders of a run into the result tables."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from hubbub.formats.tsv import write_tsv
from hubbub.report.comparison import SystemComparison
from hubbub.report.figures import confidence_interval, error_counts
from hubbub.report.render import format_figures, write_view
from hubbub.report.settings import View
from hubbub.report.study_view import study_view
from hubbub.report.wer_view import wer_view
from hubbub.scoring.scored_set import COUNT_COLUMNS, read_scored_set
from hubbub.scoring.significance import holm

_KEY = ("corpus", "system", "condition", "split")
_INTERVAL = ("ci_low", "ci_high")
_COLUMNS = {
    "wer": (*COUNT_COLUMNS, *_INTERVAL, "rtf", "cer", "oov"),
    "metrics": ("metric", "value"),
    "speakers": ("speaker", "utterances", *COUNT_COLUMNS),
    "breakdown": ("column", "value", "speakers", "utterances", *COUNT_COLUMNS, *_INTERVAL),
}
_PAIR_COLUMNS = ("system_a", "system_b", "wer_a", "wer_b", "segments", "z", "p", "p_holm")
_DECIMALS = dict.fromkeys(("wer", "cer", "oov", "wer_a", "wer_b", *_INTERVAL), 2) | {"rtf": 5}


@dataclass(frozen=True)
class Experiment:
    """One system on one split of a corpus, in one condition."""

    corpus: str
    system: str
    condition: str
    split: str
    folder: Path | None
    """Where `hubbub.scoring.scored_set.score` wrote, if the system decoded this audio."""
    extras: tuple[Path, ...] = ()
    """Where keyword spotting and assessment wrote."""
    manifests: Path | None = None
    """Of the audio that was decoded."""


def write_tables(
    experiments: Sequence[Experiment],
    breakdowns: Mapping[str, Sequence[str]],
    folder: Path,
    studies: Mapping[str, Sequence[View]] | None = None,
) -> list[SystemComparison]:
    """Write five TSV files, and Markdown and LaTeX for `wer` and for each study. Returns the scores read.

    `breakdowns` gives the metadata columns of each corpus. Rows follow the order of `experiments`.
    """
    comparisons = _read_comparisons(experiments, breakdowns)
    parts = defaultdict(list)
    for comparison in comparisons:
        place = {"corpus": comparison.corpus, "condition": comparison.condition, "split": comparison.split}
        for name, table in _tables(comparison):
            parts[name].append(table.reset_index(names="system").assign(**place))

    order = pd.DataFrame([(c.corpus, c.system, c.condition, c.split) for c in experiments], columns=_KEY)
    for name, columns in _COLUMNS.items():
        table = order.merge(pd.concat(parts[name]), on=_KEY) if parts[name] else pd.DataFrame()
        _write(table, (*_KEY, *columns), folder / f"{name}.tsv")
    header = ("corpus", "condition", "split", *_PAIR_COLUMNS)
    _write(pd.concat(parts["significance"]), header, folder / "significance.tsv")

    write_view(list(wer_view(comparisons)), folder, "wer")
    for study, views in (studies or {}).items():
        write_view(list(study_view(views, comparisons)), folder, study)
    return comparisons


def _read_comparisons(
    experiments: Sequence[Experiment], breakdowns: Mapping[str, Sequence[str]]
) -> list[SystemComparison]:
    places = defaultdict(list)
    for experiment in experiments:
        places[experiment.corpus, experiment.condition, experiment.split].append(experiment)
    comparisons = []
    for (corpus, condition, split), compared in places.items():
        scored_sets = {
            experiment.system: read_scored_set(experiment.folder)
            for experiment in compared
            if experiment.folder
        }
        extras = {experiment.system: _extra_metrics(experiment) for experiment in compared}
        columns = breakdowns.get(corpus, ())
        comparisons.append(SystemComparison(corpus, condition, split, scored_sets, columns, extras))
    return comparisons


def _extra_metrics(experiment: Experiment) -> dict[str, float]:
    stored = (json.loads((folder / "metrics.json").read_bytes()) for folder in experiment.extras)
    return {name: value for metrics in stored for name, value in metrics.items()}


def _tables(comparison: SystemComparison) -> Iterator[tuple[str, pd.DataFrame]]:
    """Its rows of each TSV file, indexed by system."""
    metrics = comparison.metrics
    yield "wer", comparison.totals.join(metrics.filter(["rtf", "cer", "oov"]))
    others = metrics[metrics.columns.difference(_COLUMNS["wer"])]
    yield "metrics", others.melt(var_name="metric", ignore_index=False).dropna()
    yield "speakers", comparison.tabulate(error_counts, by="speaker").rename(columns={"group": "speaker"})
    for column in dict.fromkeys(comparison.columns):
        groups = comparison.tabulate(error_counts, confidence_interval, by=column)
        yield "breakdown", groups.rename(columns={"group": "value"}).assign(column=column)

    wers = comparison.totals["wer"]
    tests = comparison.significance
    rows = [(t.first, t.second, wers[t.first], wers[t.second], t.segments, t.z, t.p_value) for t in tests]
    pairs = pd.DataFrame(rows, columns=_PAIR_COLUMNS[:-1])
    yield "significance", pairs.assign(p_holm=holm(pairs["p"].tolist()))


def _write(table: pd.DataFrame, columns: Sequence[str], path: Path) -> None:
    table = table.reindex(columns=columns)
    for column in table.columns.intersection(list(_DECIMALS)):
        table[column] = format_figures(table[column], _DECIMALS[column])
    write_tsv(path, columns, table.itertuples(index=False, name=None))
