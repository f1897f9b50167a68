"""Pieces of words, as a language model and its lexicon list them beside whole words.

`<B:wasi>`, `<I:kuna>` and `<E:pi>` begin, continue and end a word. They look like tags, which no word does.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

_PIECE = re.compile(r"<([BIE]):(.+)>")


class Unit(NamedTuple):
    """A piece, or a whole word."""

    letters: str
    begins: bool = True
    ends: bool = True

    @classmethod
    def of(cls, token: str) -> "Unit":
        piece = _PIECE.fullmatch(token) if token[0] == "<" else None
        return cls(piece[2], piece[1] == "B", piece[1] == "E") if piece else cls(token)

    @property
    def token(self) -> str:
        if self.begins and self.ends:
            return self.letters
        return f"<{'B' if self.begins else 'E' if self.ends else 'I'}:{self.letters}>"


def is_piece(token: str) -> bool:
    return Unit.of(token).letters != token


def as_tokens(parts: Sequence[str]) -> tuple[str, ...]:
    """Of one word, given the letters of each of its parts."""
    return tuple(Unit(letters, n == 0, n == len(parts) - 1).token for n, letters in enumerate(parts))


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
