"""The numbering of words in graphs and lattices."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from hubbub.lang.lexicon import Lexicon
from hubbub.lang.pieces import is_piece

UNKNOWN_WORD = "<unk>"


@dataclass(frozen=True)
class Vocabulary:
    """Word n is `words[n]`. Word 0 is epsilon, and word 1 stands for any word without a pronunciation.

    With subwords, their pieces are numbered among the words.
    """

    words: tuple[str, ...]

    @classmethod
    def of(cls, lexicon: Lexicon) -> "Vocabulary":
        return cls(("<eps>", UNKNOWN_WORD, *sorted(lexicon.entries)))

    @classmethod
    def read(cls, path: Path) -> "Vocabulary":
        return cls(tuple(line.rpartition(b" ")[0].decode() for line in path.read_bytes().splitlines()))

    def write(self, path: Path) -> None:
        path.write_text("".join(f"{word} {n}\n" for n, word in enumerate(self.words)), encoding="utf-8")

    def number(self, word: str) -> int:
        return self._numbers.get(word, 1)

    @cached_property
    def has_pieces(self) -> bool:
        return any(map(is_piece, self.words))

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {word: n for n, word in enumerate(self.words)}
