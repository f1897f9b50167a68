"""From lattices to words."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

from hubbub.acoustic.hmm import Hmms
from hubbub.acoustic.segments import event_marks
from hubbub.corpus.utterance import Mark
from hubbub.frontend.settings import FRAME_SECONDS
from hubbub.kaldi.lattice import (
    WordTimer,
    best_alignment,
    best_words,
    read_lattices,
    weighted,
    without_alignment,
)
from hubbub.lang.vocabulary import Vocabulary
from hubbub.recognition.settings import Decoding
from hubbub.scoring.errors import ErrorCounts
from hubbub.scoring.outcome import Word
from hubbub.scoring.sclite import count_errors
from hubbub.scoring.tuning import Tuning, Weights, tune

PENALTIES = (-4.0, -2.0, -1.0, 0.0, 1.0, 2.0, 4.0, 8.0)


@dataclass(frozen=True)
class Hypothesis:
    words: list[Word]
    events: list[Mark]


class Transcriber:
    def __init__(self, hmms: Hmms, vocabulary: Vocabulary) -> None:
        self._hmms, self._words = hmms, vocabulary.words
        self._timer = WordTimer(hmms.transitions, hmms.phones.word_boundaries())

    def tune(self, lattices: Path, references: Sequence[Sequence[str]], settings: Decoding) -> Tuning:
        """The weights whose best paths make the fewest errors."""

        transcribe = partial(self._best_paths, lattices, len(references))
        return tune(references, transcribe, settings.lm_weight, settings.word_penalty)

    def penalty_curve(
        self, lattices: Path, references: Sequence[Sequence[str]], lm_weight: float
    ) -> dict[float, ErrorCounts]:
        """The errors of the best paths at each of PENALTIES."""
        rows = self._best_paths(
            lattices, len(references), [Weights(lm_weight, penalty) for penalty in PENALTIES]
        )
        counts = iter(count_errors([pair for row in rows for pair in zip(references, row, strict=True)]))
        return {penalty: sum(islice(counts, len(references)), ErrorCounts()) for penalty in PENALTIES}

    def _best_paths(
        self, lattices: Path, utterances: int, grid: list[Weights]
    ) -> list[list[tuple[str, ...]]]:
        hypotheses: list[list[tuple[str, ...]]] = [[()] * utterances for _ in grid]
        for place, lattice in read_lattices(lattices):
            light = without_alignment(lattice)
            for weights, row in zip(grid, hypotheses, strict=True):
                best = best_words(weighted(light, weights.lm_weight, weights.word_penalty))
                row[place.utterance] += tuple(self._words[word] for word in best)
        return hypotheses

    def __call__(self, lattices: Path, utterances: int, weights: Weights) -> list[Hypothesis]:
        """The words of least expected error (minimum Bayes risk), and the events of the best path."""
        hypotheses = [Hypothesis([], []) for _ in range(utterances)]
        for place, stored in read_lattices(lattices):
            lattice, own = (
                weighted(stored, weights.lm_weight, weights.word_penalty),
                hypotheses[place.utterance],
            )
            offset = place.first_frame * FRAME_SECONDS
            own.words.extend(
                Word(
                    self._words[word],
                    offset + start * FRAME_SECONDS,
                    (end - start) * FRAME_SECONDS,
                    confidence,
                )
                for word, start, end, confidence in self._timer(lattice)
            )
            if self._hmms.phones.events:
                marks = event_marks(best_alignment(lattice), self._hmms)
                own.events.extend(Mark(name, offset + start, offset + end) for name, start, end in marks)
        return hypotheses
