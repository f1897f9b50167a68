"""Diagonal Gaussian mixtures, one per pdf, all in the same arrays."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hubbub.arrays import Flags, Floats, Ints, bounds_of, owners


class PackedGmm(NamedTuple):
    """Mixtures as the scorer reads them: log w N(x) = constant - Σ (x · slope - centre)²."""

    bounds: Ints
    constants: Floats
    terms: Floats
    """[gaussians, dim, 2]: slope and centre."""


@dataclass(frozen=True)
class Gmm:
    bounds: Ints
    """[pdfs + 1]: pdf p owns the Gaussians from `bounds[p]` up to `bounds[p + 1]`."""
    weights: Floats
    """[gaussians]"""
    means: Floats
    """[gaussians, dim]"""
    variances: Floats
    """[gaussians, dim]"""

    @classmethod
    def standard(cls, pdfs: int, dim: int) -> "Gmm":
        """One standard normal per pdf."""
        return cls(np.arange(pdfs + 1), np.ones(pdfs), np.zeros((pdfs, dim)), np.ones((pdfs, dim)))

    @property
    def dim(self) -> int:
        return int(self.means.shape[1])

    @cached_property
    def pdf(self) -> Ints:
        """Per Gaussian."""
        return owners(self.bounds)

    def select(self, pdfs: Ints) -> "Gmm":
        """A model whose pdf n is a copy of this one's `pdfs[n]`."""
        rows = np.concatenate([np.arange(self.bounds[pdf], self.bounds[pdf + 1]) for pdf in pdfs])
        return Gmm(
            bounds_of(np.diff(self.bounds)[pdfs]), self.weights[rows], self.means[rows], self.variances[rows]
        )

    def then(self, other: "Gmm") -> "Gmm":
        """This model's pdfs, followed by the other's."""
        return Gmm(
            bounds=np.append(self.bounds, self.bounds[-1] + other.bounds[1:]),
            weights=np.concatenate([self.weights, other.weights]),
            means=np.concatenate([self.means, other.means]),
            variances=np.concatenate([self.variances, other.variances]),
        )

    def marginal(self, kept: Flags) -> "Gmm":
        """Over only some of the dimensions."""
        return Gmm(self.bounds, self.weights, self.means[:, kept], self.variances[:, kept])

    def per_pdf(self, values: Floats) -> Floats:
        """Sum [gaussians, ...] to [pdfs, ...]."""
        return np.add.reduceat(values, self.bounds[:-1])

    @cached_property
    def packed(self) -> PackedGmm:
        variances = self.variances.astype(np.float32)
        slopes = np.sqrt(0.5 / variances)
        constants = np.log(self.weights) - 0.5 * np.log(2 * np.pi * variances).sum(axis=1)
        terms = np.ascontiguousarray(np.stack([slopes, slopes * self.means], axis=2, dtype=np.float32))
        return PackedGmm(self.bounds.astype(np.int32), constants.astype(np.float32), terms)
