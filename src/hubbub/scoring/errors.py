"""Error counts, of words or of characters."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

type Alignment = str
"""One letter for each step through an utterance: Correct, Substituted, Deleted or Inserted."""


@dataclass(frozen=True)
class ErrorCounts:
    """The errors of one utterance or, added up, of many."""

    words: int = 0
    """In the reference."""
    sub: int = 0
    deleted: int = 0
    ins: int = 0

    @classmethod
    def of(cls, alignment: Alignment) -> Self:
        inserted = alignment.count("I")
        return cls(len(alignment) - inserted, alignment.count("S"), alignment.count("D"), inserted)

    def __add__(self, other: "ErrorCounts") -> "ErrorCounts":
        return ErrorCounts(
            self.words + other.words, self.sub + other.sub, self.deleted + other.deleted, self.ins + other.ins
        )

    def __sub__(self, other: "ErrorCounts") -> "ErrorCounts":
        return self + ErrorCounts(-other.words, -other.sub, -other.deleted, -other.ins)

    @property
    def errors(self) -> int:
        return self.sub + self.deleted + self.ins

    @property
    def wer(self) -> float:
        """The word error rate in percent, or NaN where there is no reference word."""
        return percent(self.errors, self.words)


def percent(part: float, whole: int) -> float:
    return 100 * part / whole if whole else math.nan


def aligned_pairs(
    alignment: Alignment, reference: Iterable[str], hypothesis: Iterable[str]
) -> list[tuple[str, str]]:
    """The two tokens of each step, one empty in a deletion or an insertion. Neither side may hold tags."""
    references = iter(reference)
    hypotheses = iter(hypothesis)
    return [
        ("" if step == "I" else next(references), "" if step == "D" else next(hypotheses))
        for step in alignment
    ]
