"""MLLR of the means, μ′ = W [μ 1], with one transform for each leaf of a regression tree.

Row i of a node's W is Gᵢ⁻¹ kᵢ, where Gᵢ = Σ γ / σᵢ² · ξ ξᵀ and kᵢ = Σ γ xᵢ / σᵢ² · ξ run over its Gaussians.
Imagined frames draw each node towards its parent, so a speaker with little speech needs no threshold.
"""

from dataclasses import replace

import numpy as np

from hubbub.acoustic.accumulator import GmmAccumulator
from hubbub.acoustic.gmm import Gmm
from hubbub.adapt.affine import FmllrAccumulator, apply_along, identity
from hubbub.arrays import Flags, Floats, Ints

DEPTH = 5
PRIOR_FRAMES = 5000.0


class RegressionTree:
    """The Gaussians of speech, halved DEPTH times. Those of pauses have one more leaf, outside the tree."""

    def __init__(self, gmm: Gmm, is_speech: Flags) -> None:
        """is_speech: [pdfs]."""
        self._gmm = gmm
        self._leaf = np.full(len(gmm.weights), 2**DEPTH)
        points = gmm.means / np.sqrt(gmm.variances.mean(axis=0))
        groups: list[Ints] = [np.flatnonzero(is_speech[gmm.pdf])]
        for _ in range(DEPTH):
            groups = [half for group in groups for half in _halves(points, group)]
        for leaf, group in enumerate(groups):
            self._leaf[group] = leaf
        self._typical = self._by_leaf(np.ones(len(gmm.weights)), gmm.means)[0]

    def estimate(self, accumulator: GmmAccumulator) -> Floats:
        """[leaves, dim, dim + 1]"""
        quadratic, linear = self._by_leaf(accumulator.counts, accumulator.sums[:, 0])
        sizes = np.bincount(self._leaf, minlength=2**DEPTH + 1)

        def solve(leaves: slice, parent: Floats) -> Floats:
            prior = PRIOR_FRAMES * self._typical[leaves].sum(axis=0) / max(int(sizes[leaves].sum()), 1)
            prior += np.eye(len(parent) + 1)  # A leaf may have fewer Gaussians than dimensions.
            wanted = linear[leaves].sum(axis=0)[..., None] + prior @ parent[..., None]
            return np.linalg.solve(quadratic[leaves].sum(axis=0) + prior, wanted)[..., 0]

        level = [identity(self._gmm.dim)]
        for depth in range(DEPTH + 1):
            width = 2 ** (DEPTH - depth)
            level = [solve(slice(n * width, (n + 1) * width), level[n // 2]) for n in range(2**depth)]
        return np.array([*level, solve(slice(-1, None), identity(self._gmm.dim))])

    def apply(self, transforms: Floats) -> Gmm:
        return replace(self._gmm, means=apply_along(transforms, self._leaf, self._gmm.means))

    def _by_leaf(self, counts: Floats, sums: Floats) -> tuple[Floats, Floats]:
        gmm = self._gmm
        groups = (np.flatnonzero(self._leaf == leaf) for leaf in range(2**DEPTH + 1))
        precisions = counts[:, None] / gmm.variances
        targets = sums / gmm.variances
        parts = [FmllrAccumulator.weighted(0, gmm.means[g], precisions[g], targets[g]) for g in groups]
        return np.array([part.quadratic for part in parts]), np.array([part.linear for part in parts])


def _halves(points: Floats, group: Ints) -> list[Ints]:
    """Either side of the median, along the direction in which the points spread most."""
    if len(group) > 1:
        direction = np.linalg.eigh(np.cov(points[group].T)).eigenvectors[:, -1]
        group = group[np.argsort(points[group] @ direction, kind="stable")]
    return np.array_split(group, 2)
