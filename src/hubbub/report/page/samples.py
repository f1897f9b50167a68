"""Choose the utterances that the report plays, and gather what was made of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from hubbub.conditions.settings import CLEAN
from hubbub.corpus.manifests import read_utterances
from hubbub.corpus.utterance import Mark, Utterance
from hubbub.report.contest import Contest
from hubbub.report.page.run import Run
from hubbub.report.page.stored import paired, read_marks, read_tsv
from hubbub.report.tables import Cell
from hubbub.scoring.outcome import Scored

USUAL_SECONDS = 10.0
"""Longer utterances serve only where there are too few others."""
LONGEST_SECONDS = 30.0


@dataclass(frozen=True)
class Sample:
    cell: Cell
    utterance: Utterance
    scored: Scored
    pairs: Sequence[tuple[str, str]]
    """Each word said, with the word heard."""
    words: Sequence[Mark]
    """As heard. This and the next two are empty if another utterance overlaps this one."""
    events: Sequence[Mark]
    backgrounds: Sequence[Mark]
    phones: Sequence[dict[str, str]]
    """Its rows of phones.tsv."""


def choose_samples(run: Run, count: int) -> Iterator[Sample]:
    """The corpora take turns. Each condition is shown by the system with the most to mark."""
    shown: list[tuple[int, tuple[Contest, Cell]]] = []
    for corpus in run.corpora:
        own = [
            (test, max((run.cell(test, system) for system in run.ranked(test)), key=_layers))
            for test in run.tests(corpus)
        ]
        shown += enumerate(sorted(own, key=lambda pair: _rank(pair[1])))
    shown = sorted(shown, key=lambda turn: turn[0])[:count]
    for number, (_, (test, cell)) in enumerate(shown):
        yield from _samples(test, cell, len(range(number, count, len(shown))))


def _rank(cell: Cell) -> int:
    """Simulated sounds that were marked, then the untouched audio, then the rest."""
    return 1 if cell.condition == CLEAN else 0 if _layers(cell) else 2


def _layers(cell: Cell) -> int:
    """How much there is to mark beside the words."""
    files = [folder / "phones.tsv" for folder in cell.extras]
    files += [cell.folder / name for name in ("events.ctm", "backgrounds.rttm") if cell.folder]
    return sum(map(Path.exists, files))


def _samples(test: Contest, cell: Cell, count: int) -> Iterator[Sample]:
    if not (cell.manifests and cell.folder):
        return
    scores = {scored.id: scored for scored in test.outcomes[cell.system].utterances}
    playable = [
        u
        for u in read_utterances(cell.manifests, cell.split)
        if u.audio and scores[u.id].counts.words and u.duration <= LONGEST_SECONDS
    ]
    short = [u for u in playable if u.duration <= USUAL_SECONDS]
    ranked = sorted(short if len(short) >= count else playable, key=lambda u: scores[u.id].counts.wer)
    # The middles of equal shares of the ranking, so that the samples are neither the best nor the worst.
    chosen = {
        u.id: u for u in (ranked[(2 * n + 1) * len(ranked) // (2 * count)] for n in range(count) if ranked)
    }
    lines = (line for line in read_tsv(cell.folder / "utterances.tsv") if line["utterance"] in chosen)
    heard = {line["utterance"]: line["hypothesis"].split() for line in islice(lines, len(chosen))}
    phones = [
        p for folder in cell.extras for p in read_tsv(folder / "phones.tsv") if p["utterance"] in chosen
    ]
    for name, utterance in chosen.items():
        words, events, backgrounds = (
            read_marks(cell.folder / file, utterance)
            for file in ("hypotheses.ctm", "events.ctm", "backgrounds.rttm")
        )
        if len(words) != len(heard[name]):
            words = events = backgrounds = []
        pairs = list(paired(scores[name].alignment, utterance.words, heard[name]))
        own = [phone for phone in phones if phone["utterance"] == name]
        yield Sample(cell, utterance, scores[name], pairs, words, events, backgrounds, own)
