"""Carrying out one step in several jobs, and taking it up again after an interruption.

Every member of a team runs the same code on its own part of the speech, and keeps what it computes in a
folder that all can see. One that needs a result that another has not yet written stops. Started again, it
finds its own results there, and so is soon back where it was. A step that was killed resumes in the same way.
"""

import pickle
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import reduce
from operator import add
from pathlib import Path

import numpy as np

from hubbub.arrays import Ints, bounds_of
from hubbub.files import replacing


class RoundOverError(Exception):
    """This job has done all that it can without the others."""


@dataclass(frozen=True)
class Team:
    folder: Path | None = None
    """Without one, nothing is kept."""
    size: int = 1
    member: int = 0
    finishes: bool = True
    """Whether this is the job that gathers all results in the end."""

    def part(self, sizes: Ints) -> range:
        """This member's run of some items, such as speakers. The runs are about equal in total size."""
        bounds = bounds_of(sizes)
        middles = (bounds[:-1] + bounds[1:]) / 2
        first, end = np.searchsorted(
            middles, bounds[-1] * np.array([self.member, self.member + 1]) / self.size
        )
        return range(first, len(sizes) if self.member == self.size - 1 else end)

    def keep[T](self, name: str, compute: Callable[[], T]) -> T:
        """This member's own result, computed only once."""
        if not self.folder:
            return compute()
        path = self._path(name, self.member)
        result: T = pickle.loads(path.read_bytes()) if path.exists() else compute()
        if not path.exists():
            with replacing(path) as draft, draft.open("wb") as file:
                pickle.dump(result, file)
        return result

    def gather[T](self, name: str, compute: Callable[[], T]) -> Iterator[T]:
        """Every member's result, in their order. Each call takes a team one round."""
        if self.size == 1:
            return iter([compute()])
        self.keep(name, compute)
        paths = [self._path(name, member) for member in range(self.size)]
        if not all(path.exists() for path in paths):
            raise RoundOverError(name)
        return (pickle.loads(path.read_bytes()) for path in paths)

    def total[T](self, name: str, compute: Callable[[], T]) -> T:
        """The sum of every member's statistics."""
        return reduce(add, self.gather(name, compute))

    def hand_in[T](self, compute: Callable[[], T]) -> list[T]:
        """The last round. Only the job that finishes goes on from here."""
        results = self.gather("result", compute)
        if not self.finishes:
            raise RoundOverError("result")
        return list(results)

    def file(self, name: str) -> Path:
        """A place for this member's results that are too large to hold in memory."""
        return self._path(name, self.member)

    def _path(self, name: str, member: int) -> Path:
        return (self.folder or Path()) / f"{name}.{member}"
