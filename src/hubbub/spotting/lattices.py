"""Spotting in the recogniser's lattices, which hold only words that it can output."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from hubbub.acoustic.hmm import Hmms
from hubbub.frontend.settings import FRAME_SECONDS
from hubbub.kaldi.lattice import Lattice, read_lattices, weighted
from hubbub.lang.vocabulary import Vocabulary
from hubbub.scoring.tuning import Weights
from hubbub.search.posteriors import NO_WORD, WordPosteriors, WordSlot
from hubbub.spotting.network import Hit, best_apart


class LatticeSpotter:
    """A hit's score is the product of its words' posteriors in the confusion network."""

    def __init__(
        self, keywords: Collection[str], hmms: Hmms, vocabulary: Vocabulary, weights: Weights
    ) -> None:
        self._decoder = WordPosteriors(hmms, vocabulary)
        self._weights = weights
        self._by_first: dict[str, list[str]] = {}
        for keyword in keywords:
            self._by_first.setdefault(keyword.split()[0], []).append(keyword)

    def hits(self, lattice: Lattice, start: float) -> list[Hit]:
        """Of a lattice that begins at `start` seconds."""
        slots = self._decoder.confusions(
            weighted(lattice, self._weights.lm_weight, self._weights.word_penalty)
        )
        return best_apart(
            Hit(keyword, start + slot.start * FRAME_SECONDS, start + end * FRAME_SECONDS, score)
            for n, slot in enumerate(slots)
            for first, posterior in slot.posteriors.items()
            for keyword in self._by_first.get(first, ())
            for end, score in _endings(slots, n, keyword.split()[1:], posterior)
        )

    def in_archive(self, path: Path, utterances: int, frame_offset: float) -> list[list[Hit]]:
        """For each utterance."""
        hits: list[list[Hit]] = [[] for _ in range(utterances)]
        for place, lattice in read_lattices(path):
            hits[place.utterance] += self.hits(lattice, place.first_frame * FRAME_SECONDS + frame_offset)
        return hits


def _endings(
    slots: Sequence[WordSlot], at: int, words: Sequence[str], score: float
) -> Iterator[tuple[float, float]]:
    """Where the `words` may end after slot `at`, passing over slots that may be empty."""
    if not words:
        yield slots[at].end, score
        return
    for later in range(at + 1, min(at + 6, len(slots))):
        if posterior := slots[later].posteriors.get(words[0]):
            yield from _endings(slots, later, words[1:], score * posterior)
        score *= slots[later].posteriors.get(NO_WORD, 0.0)
