"""Pieces of words, as a language model and its lexicon list them beside whole words.

`<B:wasi>`, `<I:kuna>` and `<E:pi>` begin, continue and end a word. They look like tags, which no word does.
`<I2:kuna>` has the same letters and another pronunciation.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

_PIECE = re.compile(r"<([BIE])\d*:(.+)>")

type Segmentation = Mapping[str, Sequence[str]]
"""The pieces of each word that does not stay whole."""


class Unit(NamedTuple):
    """A piece, or a whole word."""

    letters: str
    begins: bool = True
    ends: bool = True

    @classmethod
    def of(cls, token: str) -> "Unit":
        piece = _PIECE.fullmatch(token) if token[0] == "<" else None
        return cls(piece[2], piece[1] == "B", piece[1] == "E") if piece else cls(token)

    def token(self, variant: int = 1) -> str:
        """Of a piece."""
        position = "B" if self.begins else "E" if self.ends else "I"
        return f"<{position}{variant if variant > 1 else ''}:{self.letters}>"


def is_piece(token: str) -> bool:
    return token[0] == "<" and _PIECE.fullmatch(token) is not None


def as_tokens(words: Iterable[str], segmentation: Segmentation) -> list[str]:
    return [token for word in words for token in segmentation.get(word, (word,))]


def as_word(tokens: Iterable[str]) -> str:
    return "".join(Unit.of(token).letters for token in tokens)


def by_word(tokens: Iterable[str]) -> Iterator[list[str]]:
    """The tokens of each word. The last word may be unfinished."""
    word = []
    for token in tokens:
        word.append(token)
        if Unit.of(token).ends:
            yield word
            word = []
    if word:
        yield word
