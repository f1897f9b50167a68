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
