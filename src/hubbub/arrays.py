"""Names for the arrays that travel between layers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]
Records = NDArray[np.void]
Scalar = Any
"""A number inside a kernel, where Numba settles its width and sign."""


def bounds_of(sizes: Ints | list[int]) -> Ints:
    """Where consecutive groups of the given sizes start, and where the last one ends."""
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])


def owners(bounds: Ints) -> Ints:
    """For each item, the group that holds it."""
    return np.repeat(np.arange(len(bounds) - 1, dtype=np.int32), np.diff(bounds))


def even_share(sizes: Ints, number: int, count: int) -> range:
    """One of `count` runs of some items, which are about equal in total size."""
    bounds = bounds_of(sizes)
    middles = (bounds[:-1] + bounds[1:]) / 2
    first, end = np.searchsorted(middles, bounds[-1] * np.array([number, number + 1]) / count)
    return range(first, len(sizes) if number == count - 1 else end)


def runs_of(flags: Flags) -> list[list[int]]:
    """The start and end of each run of true values."""
    runs: list[list[int]] = (
        np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2).tolist()
    )
    return runs
