"""Gather the scored folders of a run into results/tables."""

import json
import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from hubbub.report.breakdown import break_down
from hubbub.report.contest import Contest
from hubbub.report.figures import IN_WER_TABLE
from hubbub.report.render import write_view
from hubbub.report.settings import View
from hubbub.report.study_view import study_view
from hubbub.report.wer_view import wer_view
from hubbub.scoring.bootstrap import interval
from hubbub.scoring.outcome import COUNT_COLUMNS, count_fields, read_outcome
from hubbub.scoring.significance import holm
from hubbub.scoring.tsv import Rows, decimals, write_tsv

_KEY = ("corpus", "system", "condition", "split")
_PAIR = ("corpus", "condition", "split", "system_a", "system_b")
_INTERVAL = ("ci_low", "ci_high")


@dataclass(frozen=True)
class Cell:
    """One system on one split of a corpus, in one condition."""

    corpus: str
    system: str
    condition: str
    split: str
    folder: Path | None
    """Where `hubbub.scoring.outcome.score` wrote, if the system decoded this audio."""
    extras: tuple[Path, ...] = ()
    """Where keyword spotting and assessment wrote."""
    manifests: Path | None = None
    """Of the audio that was decoded."""


def write_tables(
    cells: Sequence[Cell],
    breakdowns: Mapping[str, Sequence[str]],
    folder: Path,
    studies: Mapping[str, Sequence[View]] | None = None,
) -> list[Contest]:
    """Write five TSV files, and Markdown and LaTeX for `wer` and for each study.

    `breakdowns` gives the metadata columns of each corpus. Rows follow the order of `cells`.
    Returns the scores that were read.
    """
    rivals: defaultdict[tuple[str, str, str], list[Cell]] = defaultdict(list)
    for cell in cells:
        rivals[cell.corpus, cell.condition, cell.split].append(cell)
    contests = {
        key: Contest(
            *key,
            {cell.system: read_outcome(cell.folder) for cell in own if cell.folder},
            breakdowns.get(key[0], ()),
            {cell.system: _extra_metrics(cell) for cell in own},
        )
        for key, own in rivals.items()
    }

    for name, columns, rows in (
        ("wer", (*COUNT_COLUMNS, *_INTERVAL, "rtf"), _wer),
        ("metrics", ("metric", "value"), _metrics),
        ("speakers", ("speaker", "utterances", *COUNT_COLUMNS), _speakers),
        ("breakdown", ("column", "value", "speakers", "utterances", *COUNT_COLUMNS, *_INTERVAL), _groups),
    ):
        keyed = (
            (cell.corpus, cell.system, cell.condition, cell.split, *row)
            for cell in cells
            if cell.folder or rows is _metrics
            for row in rows(contests[cell.corpus, cell.condition, cell.split], cell.system)
        )
        write_tsv(folder / f"{name}.tsv", (*_KEY, *columns), keyed)
    header = (*_PAIR, "wer_a", "wer_b", "segments", "z", "p", "p_holm")
    write_tsv(folder / "significance.tsv", header, _significance(contests.values()))
    write_view(list(wer_view(list(contests.values()))), folder, "wer")
    for study, views in (studies or {}).items():
        write_view(list(study_view(views, list(contests.values()))), folder, study)
    return list(contests.values())


def _extra_metrics(cell: Cell) -> dict[str, float]:
    stored = (json.loads((folder / "metrics.json").read_bytes()) for folder in cell.extras)
    return {name: float(value) for metrics in stored for name, value in metrics.items()}


def _wer(contest: Contest, system: str) -> Rows:
    outcome = contest.outcomes[system]
    yield *count_fields(outcome.counts), *map(decimals, contest.intervals[system]), decimals(outcome.rtf, 5)


def _metrics(contest: Contest, system: str) -> Rows:
    for metric, value in sorted(contest.figures[system].items()):
        if metric not in IN_WER_TABLE and not math.isnan(value):
            yield metric, value


def _speakers(contest: Contest, system: str) -> Rows:
    for group in break_down(contest.outcomes[system].utterances, "speaker"):
        yield group.name, len(group.utterances), *count_fields(group.counts)


def _groups(contest: Contest, system: str) -> Rows:
    for column, by_system in contest.groups.items():
        for group in by_system[system]:
            ends = map(decimals, interval(utterance.counts for utterance in group.utterances))
            yield (
                column,
                group.name,
                group.speakers,
                len(group.utterances),
                *count_fields(group.counts),
                *ends,
            )


def _significance(contests: Iterable[Contest]) -> Rows:
    for contest in contests:
        corrected = holm([pair.p_value for pair in contest.comparisons])
        for pair, p_holm in zip(contest.comparisons, corrected, strict=True):
            systems = pair.first, pair.second
            rates = (decimals(contest.outcomes[system].counts.wer) for system in systems)
            test = pair.segments, pair.z, pair.p_value, p_holm
            yield contest.corpus, contest.condition, contest.split, *systems, *rates, *test
