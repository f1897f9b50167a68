"""Maximum-likelihood feature transforms, y = A x + b: constrained MLLR (fMLLR), and MLLT.

A transform is the matrix W = [A b], which acts on ξ = [x 1]. Both methods maximise
count · log |det A| + Σᵢ (wᵢ · kᵢ − ½ wᵢ Gᵢ wᵢ) over its rows wᵢ.
"""

from dataclasses import dataclass

import numpy as np

from hubbub.acoustic.accumulator import GmmAccumulator
from hubbub.acoustic.gmm import Gmm
from hubbub.acoustic.scorer import Posteriors
from hubbub.arrays import Floats, Ints
from hubbub.jit import inner_kernel, kernel

_BATCH = 256  # Frames whose outer products fit the processor's cache.


def identity(dim: int) -> Floats:
    return np.eye(dim, dim + 1)


def apply(transform: Floats, frames: Floats) -> Floats:
    """[dim, dim + 1], [n, dim] → [n, dim], float32."""
    single = transform.astype(np.float32)
    result = frames @ single[:, :-1].T
    result += single[:, -1]
    return result


def apply_along(transforms: Floats, timeline: Ints, frames: Floats) -> Floats:
    """Each frame through the transform that `timeline` names for it."""
    if len(transforms) == 1:
        return apply(transforms[0], frames)
    result = np.empty_like(frames)
    for number, transform in enumerate(transforms):
        result[timeline == number] = apply(transform, frames[timeline == number])
    return result


def compose(outer: Floats, inner: Floats) -> Floats:
    """The transform that applies `inner` and then `outer`."""
    return outer @ _square(inner)


def _square(transform: Floats) -> Floats:
    """The matrix that takes [x 1] to [y 1]."""
    return np.vstack([transform, np.eye(len(transform) + 1)[-1]])


def log_determinant(transform: Floats) -> float:
    return float(np.linalg.slogdet(transform[:, : len(transform)]).logabsdet)


@dataclass(frozen=True)
class FmllrAccumulator:
    count: float
    linear: Floats
    """[dim, dim + 1]: kᵢ = Σ γ μᵢ / σᵢ² · ξ"""
    quadratic: Floats
    """[dim, dim + 1, dim + 1]: Gᵢ = Σ γ / σᵢ² · ξ ξᵀ"""

    def __add__(self, other: "FmllrAccumulator") -> "FmllrAccumulator":
        return FmllrAccumulator(
            self.count + other.count, self.linear + other.linear, self.quadratic + other.quadratic
        )

    def __mul__(self, factor: float) -> "FmllrAccumulator":
        return FmllrAccumulator(self.count * factor, self.linear * factor, self.quadratic * factor)

    @classmethod
    def of(cls, gmm: Gmm, frames: Floats, shares: Posteriors) -> "FmllrAccumulator":
        weights = np.zeros((len(frames), 2, gmm.dim), np.float32)
        _weigh(gmm.packed.terms, shares.frame, shares.gaussian, shares.share, weights)
        return cls.weighted(float(shares.share.sum(dtype=np.float64)), frames, weights[:, 0], weights[:, 1])

    @classmethod
    def expected(cls, gmm: Gmm) -> "FmllrAccumulator":
        """What one frame drawn from the model gives on average. As a prior, it draws towards the identity."""
        shares = gmm.weights / gmm.weights.sum()
        precisions = shares[:, None] / gmm.variances
        statistics = cls.weighted(1.0, gmm.means, precisions, precisions * gmm.means)
        diagonal = np.arange(gmm.dim)
        statistics.quadratic[:, diagonal, diagonal] += precisions.T @ gmm.variances
        return statistics

    @classmethod
    def weighted(
        cls, count: float, frames: Floats, precisions: Floats, targets: Floats
    ) -> "FmllrAccumulator":
        """Each of the three is [n, dim]: ξ without its 1, and its weights in Gᵢ and in kᵢ."""
        dim = frames.shape[1]
        extended = np.ones((dim + 1, len(frames)), np.float32)
        extended[:dim] = frames.T
        rows, columns = np.tril_indices(dim + 1)
        packed = np.zeros((len(rows), dim))
        products = np.empty((len(rows), _BATCH), np.float32)
        for first in range(0, len(frames), _BATCH):
            batch = precisions[first : first + _BATCH].astype(np.float32, copy=False)
            _outer_products(extended, first, products)
            packed += products[:, : len(batch)] @ batch
        quadratic = np.empty((dim, dim + 1, dim + 1))
        quadratic[:, rows, columns] = quadratic[:, columns, rows] = packed.T
        return cls(count, (extended @ targets).T.astype(np.float64), quadratic)

    def centred_on(self, transform: Floats) -> "FmllrAccumulator":
        """The statistics of the frames that `transform` would turn into these ones."""
        undo = np.linalg.inv(_square(transform))
        return FmllrAccumulator(self.count, self.linear @ undo.T, undo @ self.quadratic @ undo.T)

    def maximise(self, start: Floats, sweeps: int = 20) -> Floats:
        """Improve `start` one row at a time."""
        transform = start.astype(np.float64)
        inverse = np.linalg.inv(transform[:, : len(transform)])
        _sweep(
            transform, inverse.T.copy(), self.count, self.linear.copy(), np.linalg.inv(self.quadratic), sweeps
        )
        return transform


def mllt(gmm: Gmm, statistics: FmllrAccumulator, accumulator: GmmAccumulator) -> Floats:
    """The square matrix, for features and means alike, under which diagonal covariances fit best.

    Its Gᵢ = Σ γ / σᵢ² · (x − μ)(x − μ)ᵀ follows from the two kinds of statistics of the same frames.
    """
    residuals = (accumulator.sums[:, 0] - accumulator.counts[:, None] * gmm.means / 2).astype(np.float32)
    means = gmm.means.astype(np.float32)
    precisions = (1 / gmm.variances).astype(np.float32)
    cross = np.stack([(means * precisions[:, [i]]).T @ residuals for i in range(gmm.dim)])
    scatter = statistics.quadratic[:, :-1, :-1] - cross - cross.swapaxes(1, 2)
    scatter += 1e-3 * statistics.count * np.eye(gmm.dim)  # Rounding must not make it indefinite.
    centred = FmllrAccumulator(statistics.count, np.zeros((gmm.dim, gmm.dim)), scatter)
    return centred.maximise(np.eye(gmm.dim), sweeps=100)


@inner_kernel
def _weigh(terms: Floats, frame: Ints, gaussian: Ints, share: Floats, weights: Floats) -> None:
    """Per frame, Σ γ / σ² and Σ γ μ / σ²."""
    for i in range(len(frame)):
        packed = terms[gaussian[i]]
        precisions = weights[frame[i], 0]
        targets = weights[frame[i], 1]
        twice = np.float32(2) * share[i]
        for d in range(len(packed)):
            precisions[d] += twice * packed[d, 0] * packed[d, 0]
            targets[d] += twice * packed[d, 0] * packed[d, 1]


@inner_kernel
def _outer_products(extended: Floats, first: int, products: Floats) -> None:
    row = 0
    end = first + products.shape[1]
    for i in range(len(extended)):
        for j in range(i + 1):
            a = extended[i, first:end]
            b = extended[j, first:end]
            product = products[row]
            for t in range(len(a)):
                product[t] = a[t] * b[t]
            row += 1


@inner_kernel
def _dot(a: Floats, b: Floats) -> float:
    total = 0.0
    for i in range(min(len(a), len(b))):
        total += a[i] * b[i]
    return total


@kernel
def _sweep(
    transform: Floats, cofactors: Floats, count: float, linear: Floats, inverses: Floats, sweeps: int
) -> None:
    """A row's maximum is wᵢ = (α pᵢ + kᵢ) Gᵢ⁻¹, where pᵢ is row i of A⁻ᵀ and α solves a quadratic."""
    dim, size = transform.shape
    along = np.empty(size)
    free = np.empty((dim, size))
    for i in range(dim):
        for j in range(size):
            free[i, j] = _dot(inverses[i, j], linear[i])
    for _ in range(sweeps):
        for i in range(dim):
            cofactor = cofactors[i]
            for j in range(size):
                along[j] = _dot(inverses[i, j], cofactor)
            e1 = _dot(along, cofactor)
            e2 = _dot(free[i], cofactor)
            alpha = (np.copysign(np.sqrt(e2 * e2 + 4 * e1 * count), e2 + 1e-300) - e2) / (2 * e1)
            for j in range(size):
                transform[i, j] = alpha * along[j] + free[i, j]
            # Keep A⁻ᵀ in step: its row i must meet the new row in 1, and its other rows in 0.
            cofactor /= _dot(cofactor, transform[i])
            for other in range(dim):
                if other != i:
                    row = cofactors[other]
                    overlap = _dot(cofactors[other], transform[i])
                    for j in range(dim):
                        row[j] -= overlap * cofactor[j]
