"""Re-estimating mixtures from their statistics, and growing them."""

import numpy as np

from hubbub.acoustic.accumulator import GmmAccumulator
from hubbub.acoustic.gmm import Gmm
from hubbub.arrays import Floats, Ints, bounds_of

MIN_COUNT = 10.0
"""Frames below which a Gaussian is dropped, unless it is its pdf's best."""
MIN_COUNT_TO_SPLIT = 20.0
"""Frames that a pdf must have for each Gaussian it grows to."""
VARIANCE_FLOOR = 1e-3
"""As a share of the data's variance. Digital silence would otherwise get a variance of zero."""
OCCUPANCY_POWER = 0.3
"""A pdf's Gaussians grow with this power of its frames."""
SPLIT_DISTANCE = 0.2
"""Standard deviations, in each dimension, by which the halves of a split Gaussian move apart."""


def reestimate(
    gmm: Gmm, accumulator: GmmAccumulator, smoothing: float = 0.0, min_count: float = MIN_COUNT
) -> Gmm:
    """The maximum-likelihood mixtures, each variance drawn towards its pdf's mean one by `smoothing` frames.

    A pdf that saw next to nothing becomes the Gaussian of all the data.
    """
    counts = accumulator.counts
    sums = accumulator.sums
    overall = sums.sum(axis=0) / counts.sum()
    spread = np.maximum(overall[1] - overall[0] ** 2, 1e-6)
    kept = (counts >= min_count) | (_rank_in_pdf(gmm, counts) == 0)
    bounds = bounds_of(np.bincount(gmm.pdf[kept]))
    counts = counts[kept, None]
    sums = sums[kept]
    pdf = gmm.pdf[kept]
    unseen = counts[:, 0] < 3
    counts[unseen] = 1
    sums[unseen] = overall
    means = sums[:, 0] / counts
    scatter = sums[:, 1] - counts * means**2
    occupancy = np.add.reduceat(counts, bounds[:-1])
    pooled = np.add.reduceat(scatter, bounds[:-1]) / occupancy
    typical = (occupancy * pooled + smoothing * spread) / (occupancy + smoothing)
    variances = (scatter + smoothing * typical[pdf]) / (counts + smoothing)
    return Gmm(bounds, (counts / occupancy[pdf])[:, 0], means, np.maximum(variances, VARIANCE_FLOOR * spread))


def gmm_from_accumulator(gmm: Gmm, accumulator: GmmAccumulator) -> Gmm:
    """Mixtures of the same sizes, from statistics that hold a prior and so need no smoothing."""
    counts = accumulator.counts
    means, squares = (accumulator.sums / counts[:, None, None]).swapaxes(0, 1)
    variances = np.maximum(squares - means**2, VARIANCE_FLOOR * gmm.variances.mean(axis=0))
    return Gmm(gmm.bounds, counts / gmm.per_pdf(counts)[gmm.pdf], means, variances)


def split(gmm: Gmm, occupancy: Floats, total: int, random: np.random.Generator) -> Gmm:
    """Halve the heaviest Gaussians, each once at most, on the way to `total`. occupancy: [pdfs]."""
    lacking = _allot(occupancy, total) - np.diff(gmm.bounds)
    copies = 1 + (_rank_in_pdf(gmm, gmm.weights) < lacking[gmm.pdf])
    parent = np.repeat(np.arange(len(copies)), copies)
    means = gmm.means[parent]
    variances = gmm.variances[parent]
    second = np.flatnonzero(np.diff(parent) == 0) + 1
    step = SPLIT_DISTANCE * np.sqrt(variances[second]) * random.choice([-1, 1], (len(second), gmm.dim))
    means[second - 1] += step
    means[second] -= step
    return Gmm(bounds_of(np.bincount(gmm.pdf[parent])), (gmm.weights / copies)[parent], means, variances)


def _allot(occupancy: Floats, total: int) -> Ints:
    """Gaussians per pdf that sum to about `total`, as far as the data supports them."""
    claim = occupancy**OCCUPANCY_POWER
    most = np.maximum(occupancy // MIN_COUNT_TO_SPLIT, 1)
    low = 0.0
    high = float(total)
    for _ in range(30):
        scale = (low + high) / 2
        if np.clip(np.round(scale * claim), 1, most).sum() > total:
            high = scale
        else:
            low = scale
    return np.clip(np.round(low * claim), 1, most).astype(np.int64)


def _rank_in_pdf(gmm: Gmm, values: Floats) -> Ints:
    """0 for the Gaussian with each pdf's largest value, 1 for the next, and so on."""
    rank = np.empty(len(values), np.int64)
    rank[np.lexsort((-values, gmm.pdf))] = np.arange(len(values)) - gmm.bounds[gmm.pdf]
    return rank
