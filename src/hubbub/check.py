"""The workflow's first step and `hubbub check`: all that can be found wrong before any training."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from hubbub.config.model import Corpus
from hubbub.corpus.metadata import column_name
from hubbub.corpus.prepare import PreparedCorpus, refuse, try_prepare
from hubbub.corpus.selection import BUILT_IN_COLUMNS
from hubbub.corpus.summary import summarise
from hubbub.digests import Digests
from hubbub.errors import InputError
from hubbub.lang.overlap import check_overlap
from hubbub.lang.settings import LexiconSettings, Lm


def check(
    name: str,
    corpus: Corpus,
    folder: Path,
    threads: int,
    rates: Sequence[int],
    columns: Mapping[str, str],
    languages: Sequence[tuple[LexiconSettings, Lm]],
    digests: Digests | None = None,
) -> str:
    """Write a corpus's manifests into `folder` and return its report, or raise all its problems at once.

    `rates` (in Hz), `columns` and `languages` come from the `ExperimentGrid`.
    """
    prepared = try_prepare(corpus.reading, folder, threads, digests)
    problems = [*prepared.problems, *_unknown_breakdowns(corpus, prepared), *_lacking(columns, prepared)]
    sentences = {split: [u.words for u in utterances] for split, utterances in prepared.splits.items()}
    language: list[str] = []
    for lexicon, lm in languages:
        try:
            lines = check_overlap(lexicon, lm, sentences, corpus.reading.text, corpus.encoding)
            language += [line for line in lines if line not in language]
        except InputError as error:
            problems += str(error).splitlines()
    refuse(problems, f"Corpus {name}")
    return "\n".join([f"Corpus {name}", "", *summarise(prepared, rates), *language, ""])


def _unknown_breakdowns(corpus: Corpus, prepared: PreparedCorpus) -> Iterator[str]:
    known = {"speaker", *(column for u in prepared.splits["test"] for column in u.metadata)}
    for column in corpus.breakdown:
        if prepared.splits["test"] and column.lower() not in known:
            yield f"`breakdown`: the test split has no `{column}`, only {', '.join(sorted(known))}."


def _lacking(columns: Mapping[str, str], prepared: PreparedCorpus) -> Iterator[str]:
    known = {*BUILT_IN_COLUMNS, *(column for u in prepared.splits["train"] for column in u.metadata)}
    for column, system in columns.items():
        if prepared.splits["train"] and column_name(column) not in known:
            yield f"The system `{system}` needs `{column}`, but no `speakers` table gives it."
