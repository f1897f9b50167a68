"""From a lattice to words."""

from collections.abc import Sequence

from hubbub.acoustic.hmm import Hmms
from hubbub.arrays import Ints
from hubbub.frontend.settings import FRAME_SECONDS
from hubbub.kaldi.lattice import Lattice, MbrDecoder, best_alignment, best_words, weighted, without_alignment
from hubbub.lang.vocabulary import Vocabulary
from hubbub.scoring.tuning import Weights
from hubbub.transcript import Span


class WordDecoder:
    def __init__(self, hmms: Hmms, vocabulary: Vocabulary) -> None:
        self.hmms = hmms
        self._words = vocabulary.words
        self._mbr = MbrDecoder(hmms.transitions, hmms.phones.word_boundaries())

    @property
    def known_words(self) -> set[str]:
        return set(self._words)

    def words(self, lattice: Lattice, weights: Weights, start: float) -> list[Span]:
        """Those of least expected error, with their posteriors. The lattice begins at `start` seconds."""
        return [
            Span(self._words[word], start + first * FRAME_SECONDS, start + end * FRAME_SECONDS, posterior)
            for word, first, end, posterior in self._mbr(_weighted(lattice, weights))
        ]

    def best_words(self, lattice: Lattice, grid: Sequence[Weights]) -> list[tuple[str, ...]]:
        """Those of the best path under each of the weights."""
        light = without_alignment(lattice)
        return [self.text(best_words(_weighted(light, weights))) for weights in grid]

    def best_alignment(self, lattice: Lattice, weights: Weights) -> Ints:
        return best_alignment(_weighted(lattice, weights))

    def text(self, labels: Sequence[int] | Ints) -> tuple[str, ...]:
        return tuple(self._words[label] for label in labels)


def _weighted(lattice: Lattice, weights: Weights) -> Lattice:
    return weighted(lattice, weights.lm_weight, weights.word_penalty)
