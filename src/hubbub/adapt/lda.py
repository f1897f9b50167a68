"""Linear discriminant analysis."""

from dataclasses import dataclass

import numpy as np

from hubbub.acoustic.accumulator import GmmAccumulator
from hubbub.arrays import Floats, Ints


@dataclass(frozen=True)
class LdaAccumulator:
    classes: GmmAccumulator
    scatter: Floats
    """[dim, dim]: Σ x xᵀ"""

    def __add__(self, other: "LdaAccumulator") -> "LdaAccumulator":
        return LdaAccumulator(self.classes + other.classes, self.scatter + other.scatter)

    @classmethod
    def of(cls, frames: Floats, classes: Ints, count: int) -> "LdaAccumulator":
        """Frames of a negative class are left out."""
        kept = frames[classes >= 0].astype(np.float64)
        return cls(GmmAccumulator.by_class(frames, classes, count), kept.T @ kept)

    def projection(self, dim: int, basis: Floats) -> Floats:
        """The `dim` directions that part the classes best, scaled to unit variance within a class.

        They are sought among the combinations of the rows of `basis`.
        """
        counts = self.classes.counts
        sums = self.classes.sums[:, 0]
        explained = (sums / np.maximum(counts, 1)[:, None]).T @ sums / counts.sum()
        mean = sums.sum(axis=0) / counts.sum()
        within = self.scatter / counts.sum() - explained
        between = explained - np.outer(mean, mean)
        within = basis @ within @ basis.T
        between = basis @ between @ basis.T
        within += 1e-8 * np.trace(within) * np.eye(len(within)) / len(within)
        whiten = np.linalg.inv(np.linalg.cholesky(within))
        directions = np.linalg.eigh(whiten @ between @ whiten.T).eigenvectors[:, ::-1]
        return directions[:, :dim].T @ whiten @ basis
