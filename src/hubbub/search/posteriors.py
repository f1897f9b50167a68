"""The whole words of a weighted lattice, with their times and posteriors, whether or not it holds pieces."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

from hubbub.acoustic.hmm import Hmms
from hubbub.kaldi.lattice import CONFIDENCE_BEAM, Lattice, MbrDecoder
from hubbub.kaldi.word_lattice import join_pieces
from hubbub.lang.pieces import Unit, as_word
from hubbub.lang.vocabulary import Vocabulary

NO_WORD = "<eps>"


class DecodedWord(NamedTuple):
    text: str
    start: float
    """In frames."""
    end: float
    posterior: float
    tokens: tuple[str, ...]
    """What the lexicon lists: its pieces, or the word itself."""


class WordSlot(NamedTuple):
    """Of a confusion network."""

    start: float
    end: float
    posteriors: dict[str, float]


class _WordLattice(NamedTuple):
    lattice: Lattice
    words: Sequence[str]
    """By label."""
    pieces: Mapping[str, tuple[str, ...]]
    """Of each word that was spelt from some."""


class WordPosteriors:
    def __init__(self, hmms: Hmms, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._mbr = MbrDecoder(hmms.transitions, hmms.phones.word_boundaries())
        self._ends_word = cache(lambda label: Unit.of(vocabulary.words[label]).ends)

    def best(self, weighted: Lattice) -> list[DecodedWord]:
        """The words of least expected error."""
        lattice, words, pieces = self._of_words(weighted)
        return [
            DecodedWord(words[label], start, end, posterior, pieces.get(words[label], (words[label],)))
            for label, start, end, posterior in self._mbr(lattice)
        ]

    def confusions(self, weighted: Lattice) -> list[WordSlot]:
        lattice, words, _ = self._of_words(weighted)
        return [
            WordSlot(start, end, {words[label]: posterior for label, posterior in posteriors.items()})
            for start, end, posteriors in self._mbr.confusions(lattice)
        ]

    def _of_words(self, lattice: Lattice) -> _WordLattice:
        """All ways to spell a word from pieces get one label, so that their posteriors add up."""
        if not self._vocabulary.has_pieces:
            return _WordLattice(lattice, self._vocabulary.words, {})
        labels = {NO_WORD: 0}
        pieces: dict[str, tuple[str, ...]] = {}

        @cache
        def label_of(run: tuple[int, ...]) -> int:
            tokens = tuple(self._vocabulary.words[label] for label in run)
            word = as_word(tokens)
            pieces.setdefault(word, tokens)
            return labels.setdefault(word, len(labels))

        joined = join_pieces(lattice, CONFIDENCE_BEAM, self._ends_word, label_of)
        return _WordLattice(joined, list(labels), pieces)
