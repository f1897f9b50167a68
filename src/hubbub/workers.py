"""Spreading work over a job's cores."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass


@dataclass(frozen=True)
class Workers:
    """Threads. The heavy work (BLAS, kernels, Kaldi) runs outside Python's lock.

    How work is cut up never depends on their number, so neither do the results.
    """

    count: int = 1

    @classmethod
    def of(cls, cores: int | None) -> "Workers":
        """By default, all that this process may use."""
        return cls(cores or os.process_cpu_count() or 1)

    def shared_by(self, tasks: int) -> "Workers":
        """Those that each of so many tasks, running side by side, may use in its turn."""
        return Workers(max(self.count // max(tasks, 1), 1))

    def map[T, R](self, function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        """Results in the order of `items`, only a few of them in memory at a time."""
        if self.count == 1:
            yield from map(function, items)
            return
        with ThreadPoolExecutor(self.count) as pool:
            pending: deque[Future[R]] = deque()
            for item in items:
                pending.append(pool.submit(function, item))
                if len(pending) > 3 * self.count:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()

    def each[T](self, function: Callable[[T], object], items: Iterable[T]) -> None:
        """Call `function` for its effect."""
        deque(self.map(function, items), maxlen=0)
