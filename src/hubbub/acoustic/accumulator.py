"""Sufficient statistics of Gaussians. They add, so any share of the data can be counted apart."""

from dataclasses import dataclass

import numpy as np

from hubbub.acoustic.gmm import Gmm
from hubbub.acoustic.scorer import Posteriors
from hubbub.arrays import Floats, Ints
from hubbub.jit import inner_kernel


@dataclass(frozen=True)
class GmmAccumulator:
    counts: Floats
    """[gaussians]: Σ γ"""
    sums: Floats
    """[gaussians, 2, dim]: Σ γ x and Σ γ x²"""
    log_likelihood: float = 0.0

    def __add__(self, other: "GmmAccumulator") -> "GmmAccumulator":
        total = self.log_likelihood + other.log_likelihood
        return GmmAccumulator(self.counts + other.counts, self.sums + other.sums, total)

    def __mul__(self, factor: float) -> "GmmAccumulator":
        return GmmAccumulator(self.counts * factor, self.sums * factor, self.log_likelihood * factor)

    @classmethod
    def of(cls, frames: Floats, shares: Posteriors, gaussians: int) -> "GmmAccumulator":
        counts = np.zeros(gaussians)
        sums = np.zeros((gaussians, 2, frames.shape[1]))
        _accumulate(frames, shares.frame, shares.gaussian, shares.share, counts, sums)
        return cls(counts, sums, float(shares.scores.sum(dtype=np.float64)))

    @classmethod
    def drawn_from(cls, gmm: Gmm, counts: Floats) -> "GmmAccumulator":
        """What so many frames of each Gaussian give on average."""
        return cls(
            counts, counts[:, None, None] * np.stack([gmm.means, gmm.variances + gmm.means**2], axis=1)
        )

    @classmethod
    def by_class(cls, frames: Floats, classes: Ints, count: int) -> "GmmAccumulator":
        """Each frame goes wholly to its class, or nowhere if that is negative."""
        kept = np.flatnonzero(classes >= 0).astype(np.int32)
        whole = np.ones(len(kept), np.float32)
        return cls.of(frames, Posteriors(kept, classes[kept].astype(np.int32), whole, whole[:0]), count)


@inner_kernel
def _accumulate(
    frames: Floats, frame: Ints, gaussian: Ints, share: Floats, counts: Floats, sums: Floats
) -> None:
    for i in range(len(frame)):
        x = frames[frame[i]]
        first = sums[gaussian[i], 0]
        second = sums[gaussian[i], 1]
        weight = np.float64(share[i])
        counts[gaussian[i]] += weight
        for d in range(len(x)):
            first[d] += weight * x[d]
            second[d] += weight * x[d] * x[d]
