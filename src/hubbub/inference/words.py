"""From a lattice to words."""

from collections.abc import Sequence

from hubbub.acoustic.hmm import Hmms
from hubbub.arrays import Ints
from hubbub.frontend.settings import FRAME_SECONDS
from hubbub.kaldi.lattice import Lattice, best_alignment, best_words, weighted, without_alignment
from hubbub.lang.pieces import as_word, by_word
from hubbub.lang.vocabulary import Vocabulary
from hubbub.scoring.tuning import Weights
from hubbub.search.posteriors import DecodedWord, WordPosteriors
from hubbub.transcript import Span


class WordDecoder:
    def __init__(self, hmms: Hmms, vocabulary: Vocabulary) -> None:
        self.hmms = hmms
        self._vocabulary = vocabulary
        self._posteriors = WordPosteriors(hmms, vocabulary)

    @property
    def known_words(self) -> set[str]:
        """Those of the language model's text. With subwords, it can spell others too."""
        return set(self._vocabulary.words)

    @property
    def has_pieces(self) -> bool:
        return self._vocabulary.has_pieces

    def decode(self, lattice: Lattice, weights: Weights) -> list[DecodedWord]:
        """The words of least expected error."""
        return self._posteriors.best(_weighted(lattice, weights))

    def words(self, lattice: Lattice, weights: Weights, start: float) -> list[Span]:
        """The same with their posteriors as scores, for a lattice that begins at `start` seconds."""
        return [as_span(word, start) for word in self.decode(lattice, weights)]

    def best_words(self, lattice: Lattice, grid: Sequence[Weights]) -> list[tuple[str, ...]]:
        """Those of the best path under each of the weights."""
        light = without_alignment(lattice)
        return [self.text(best_words(_weighted(light, weights))) for weights in grid]

    def best_alignment(self, lattice: Lattice, weights: Weights) -> Ints:
        return best_alignment(_weighted(lattice, weights))

    def text(self, labels: Sequence[int] | Ints) -> tuple[str, ...]:
        tokens = tuple(self._vocabulary.words[label] for label in labels)
        return tuple(map(as_word, by_word(tokens))) if self._vocabulary.has_pieces else tokens


def as_span(word: DecodedWord, offset: float) -> Span:
    return Span(
        word.text, offset + word.start * FRAME_SECONDS, offset + word.end * FRAME_SECONDS, word.posterior
    )


def _weighted(lattice: Lattice, weights: Weights) -> Lattice:
    return weighted(lattice, weights.lm_weight, weights.word_penalty)
