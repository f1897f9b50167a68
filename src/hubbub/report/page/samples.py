"""Choose the utterances that the page of samples plays, and gather what was recognised in them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from pathlib import Path

from hubbub.conditions.settings import CLEAN
from hubbub.corpus.manifests import read_utterances
from hubbub.corpus.utterance import Mark, Utterance
from hubbub.formats.recording import channels_of
from hubbub.formats.tsv import read_tsv
from hubbub.report.page.run import RunResults
from hubbub.report.tables import Experiment
from hubbub.scoring.errors import aligned_pairs
from hubbub.scoring.scored_set import ScoredSet
from hubbub.text.normalise import is_event

USUAL_SECONDS = 10.0
"""Longer utterances serve only where there are too few others."""
LONGEST_SECONDS = 30.0
_MARK_FILES = ("hypotheses.ctm", "events.ctm", "backgrounds.rttm")


@dataclass(frozen=True)
class SampleUtterance:
    experiment: Experiment
    utterance: Utterance
    pairs: Sequence[tuple[str, str]]
    """Each reference word, with the recognised one."""
    words: Sequence[Mark]
    """As recognised. This and the next two are empty if another utterance overlaps this one."""
    events: Sequence[Mark]
    backgrounds: Sequence[Mark]
    phones: Sequence[dict[str, str]]
    """Its rows of phones.tsv."""


def choose_samples(run: RunResults, count: int) -> Iterator[SampleUtterance]:
    """The corpora take turns. Each condition is shown by the system with the most to mark."""
    corpora = []
    for corpus in run.corpora:
        conditions = []
        for test in run.tests(corpus):
            experiment = max(
                run.ranked(test),
                key=lambda experiment: (experiment.manifests is not None, _layers(experiment)),
            )
            conditions.append((experiment, test.scored_sets[experiment.system]))
        corpora.append(sorted(conditions, key=lambda condition: _rank(condition[0])))
    shown = list(filter(None, chain.from_iterable(zip_longest(*corpora))))[:count]
    for number, (experiment, scored_set) in enumerate(shown):
        yield from _samples(experiment, scored_set, len(range(number, count, len(shown))))


def _rank(experiment: Experiment) -> int:
    """Simulated sounds that were marked, then the untouched audio, then the rest."""
    return 1 if experiment.condition == CLEAN else 0 if _layers(experiment) else 2


def _layers(experiment: Experiment) -> int:
    """How much there is to mark beside the words."""
    files = [folder / "phones.tsv" for folder in experiment.extras]
    files += [experiment.folder / name for name in _MARK_FILES[1:] if experiment.folder]
    return sum(map(Path.exists, files))


def _samples(experiment: Experiment, scored_set: ScoredSet, count: int) -> Iterator[SampleUtterance]:
    if not (experiment.manifests and experiment.folder):
        return
    scores = {scored.id: scored for scored in scored_set.utterances}
    utterances = read_utterances(experiment.manifests, experiment.split)
    playable = [
        u for u in utterances if u.audio and scores[u.id].counts.words and u.duration <= LONGEST_SECONDS
    ]
    short = [u for u in playable if u.duration <= USUAL_SECONDS]
    ranked = sorted(short if len(short) >= count else playable, key=lambda u: scores[u.id].counts.wer)
    # The middles of equal shares of the ranking, so that the samples are neither the best nor the worst.
    middles = (ranked[(2 * n + 1) * len(ranked) // (2 * count)] for n in range(count) if ranked)
    chosen = {utterance.id: utterance for utterance in middles}
    texts = {line["utterance"]: line["hypothesis"] for line in read_tsv(experiment.folder / "utterances.tsv")}
    phones = [
        p for folder in experiment.extras for p in read_tsv(folder / "phones.tsv") if p["utterance"] in chosen
    ]
    for name, utterance in chosen.items():
        hypothesis = texts[name].split()
        words, events, backgrounds = (
            _read_marks(experiment.folder / file, utterance) for file in _MARK_FILES
        )
        if len(words) != len(hypothesis):
            words = events = backgrounds = []
        reference = [word for word in utterance.words if not is_event(word)]
        pairs = aligned_pairs(scores[name].alignment, reference, hypothesis)
        assessed = [phone for phone in phones if phone["utterance"] == name]
        yield SampleUtterance(experiment, utterance, pairs, words, events, backgrounds, assessed)


def _read_marks(path: Path, utterance: Utterance) -> list[Mark]:
    """Those of a CTM or RTTM file whose middle lies within an utterance."""
    rttm = path.suffix == ".rttm"
    [(recording, channel)] = channels_of([utterance])
    prefix = "SPEAKER " * rttm + f"{recording} {channel} "
    marks = []
    for line in path.read_text(encoding="utf-8").splitlines() if path.exists() else ():
        if line.startswith(prefix):
            fields = line.removeprefix(prefix).split()
            start = float(fields[0]) - utterance.start
            marks.append(Mark(fields[4 if rttm else 2], start, start + float(fields[1])))
    return [mark for mark in marks if 0 <= (mark.start + mark.end) / 2 <= utterance.duration]
