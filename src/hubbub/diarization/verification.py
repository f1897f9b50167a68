"""Whether two clusters are two speakers: by how differently they say the same phones.

One speaker's speech also falls into clusters, by pitch, effort and content. Those differ little in the
spectral envelope of each phone, which follows from the vocal tract.
"""

import numpy as np

from hubbub.acoustic.accumulator import GmmAccumulator
from hubbub.arrays import Floats, Ints
from hubbub.diarization.gaussians import whitening

ENVELOPE = slice(1, 13)
"""The cepstra that hold neither level nor pitch."""
LEAST_DISTANCE = 2.0
"""Between two speakers who both say a lot."""
CHANCE = 15_000.0
"""Over the effective number of frames, this adds to the square of that distance."""
LEAST_FRAMES = 500
"""Of words, for a speaker."""
_CORRELATED_FRAMES = 4.0  # So many successive frames count as one observation.


class PhoneMeans:
    def __init__(self, cepstra: Floats, phones: Ints) -> None:
        """cepstra: [frames, dim]; phones: [frames], numbered from 0."""
        self._frames = np.ascontiguousarray(cepstra[:, ENVELOPE], np.float32)
        self._phones = phones
        self._count = int(phones.max()) + 1

    def separations(self, labels: Ints) -> Floats:
        """[clusters, clusters]: each distance over the least that shows two speakers. labels: [frames]."""
        sizes = np.bincount(labels)
        least = np.sqrt(LEAST_DISTANCE**2 + CHANCE * (1 / sizes[:, None] + 1 / sizes))
        return np.where(np.minimum(sizes[:, None], sizes) < LEAST_FRAMES, 0, self.distances(labels) / least)

    def distances(self, labels: Ints) -> Floats:
        """The mean squared Mahalanobis distance between two clusters' means of a phone, less its bias."""
        cells = labels * self._count + self._phones
        shape = (int(labels.max()) + 1, self._count)
        totals = GmmAccumulator.by_class(self._frames, cells, shape[0] * shape[1])
        means = (totals.sums[:, 0] / totals.counts.clip(1)[:, None]).astype(np.float32)
        means = (means @ whitening(self._frames - means[cells])).reshape(*shape, -1)
        counts = totals.counts.reshape(shape)
        weights = counts[:, None] * counts / (counts[:, None] + counts).clip(1)
        weights[weights < _CORRELATED_FRAMES] = 0
        squares = np.square(means[:, None] - means).sum(axis=3)
        bias = _CORRELATED_FRAMES * means.shape[2] * np.count_nonzero(weights, axis=2)
        distances: Floats = ((weights * squares).sum(axis=2) - bias) / weights.sum(axis=2).clip(1)
        return distances
