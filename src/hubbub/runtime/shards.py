"""Carrying out one step in several jobs, and taking it up again after an interruption.

Every shard runs the same code on its own part of the speech, and keeps its results in a folder that all can
see. One that needs a result that another has not yet written stops, and goes on in the next round of jobs.
"""

import pickle
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from hubbub.arrays import bounds_of, even_share
from hubbub.corpus.utterance import Utterance
from hubbub.files import replacing
from hubbub.passes import Pass
from hubbub.progress import progress

CHECKPOINT_SECONDS = 5.0


class RoundOverError(Exception):
    """This job has done all that it can without the others."""


@dataclass(frozen=True)
class Shard:
    folder: Path
    count: int = 1
    number: int = 0
    finishes: bool = True
    """Whether this is the job that gathers all results in the end."""

    def speakers(self, utterances: Sequence[Utterance], first: int = 0) -> range:
        """The utterances of this shard's speakers, by whom they are grouped, among those from `first` on."""
        groups = [
            list(run) for _, run in groupby(utterances[first:], key=lambda utterance: utterance.speaker)
        ]
        sizes = np.array([round(100 * sum(u.duration for u in group)) for group in groups], int)
        share = even_share(sizes, self.number, self.count)
        bounds = first + bounds_of(list(map(len, groups)))
        return range(bounds[share.start], bounds[share.stop])

    def gather[T](self, compute: Callable[[], T]) -> list[T]:
        """Every shard's result, in their order. Only the job that finishes goes on from here."""
        if self.count == 1:
            return [compute()]
        if not self.file("result").exists():
            _dump(compute(), self.file("result"))
        if not self.finishes:
            raise RoundOverError
        return list(self._all("result"))

    def run_passes[Speech, State](
        self, passes: Sequence[Pass[Speech, State]], speech: Speech, state: State
    ) -> State:
        """From the last checkpoint, if there is one. Only the job that finishes returns."""
        checkpoint = self.file("checkpoint")
        first = 0
        accumulated = False
        if checkpoint.exists():
            first, accumulated, state = pickle.loads(checkpoint.read_bytes())
        saved = time.monotonic()
        for n in progress(range(first, len(passes)), len(passes) - first, "passes"):
            accumulate = passes[n].accumulate
            update = passes[n].update
            statistics = None if accumulated else accumulate(speech, state)
            if update and self.count > 1:
                if not accumulated:
                    _dump(statistics, self.file(f"pass{n}"))
                    _dump((n, True, state), checkpoint)
                if n == len(passes) - 1 and not self.finishes:
                    raise RoundOverError
                statistics = reduce(lambda a, b: a if b is None else a + b, self._all(f"pass{n}"))
            if update:
                update(speech, state, statistics)
            accumulated = False
            if self.count == 1 and time.monotonic() - saved > CHECKPOINT_SECONDS:
                _dump((n + 1, False, state), checkpoint)
                saved = time.monotonic()
        return state

    def file(self, name: str, number: int | None = None) -> Path:
        """A place for one shard's results."""
        return self.folder / f"{name}.{self.number if number is None else number}"

    def _all(self, name: str) -> Iterator[Any]:
        paths = [self.file(name, number) for number in range(self.count)]
        if not all(path.exists() for path in paths):
            raise RoundOverError
        return (pickle.loads(path.read_bytes()) for path in paths)


def _dump(value: object, path: Path) -> None:
    with replacing(path) as draft, draft.open("wb") as file:
        pickle.dump(value, file)
