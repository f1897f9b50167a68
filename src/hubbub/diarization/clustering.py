"""Agglomerative clustering of words, with a Viterbi resegmentation after each merge."""

from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from hubbub.arrays import Floats, Ints, owners
from hubbub.diarization import gaussians
from hubbub.diarization.verification import PhoneMeans
from hubbub.jit import kernel

CEPSTRA = 24
FIRST_CLUSTERS = 16
CHUNK = 3
"""The words that start out in one cluster."""
MOST_CHUNKS = 2000
ACOUSTIC_SCALE = 0.2
SWITCH_COST, SWITCH_COST_AT_PAUSE = 16.0, 6.0
PAUSE = 15
"""Frames."""
CLEARLY_APART = 1.5
"""Two clusters of this separation merge last. By the GLR alone, someone who says little would merge first."""
_RESEGMENTATIONS = 2


@dataclass(frozen=True)
class SpokenWords:
    """A recording's words, end to end."""

    cepstra: Floats
    """[frames, CEPSTRA]"""
    phones: Ints
    """[frames]"""
    bounds: Ints
    """[words + 1]: where each starts among those frames."""
    gaps: Ints
    """[words - 1]: the frames of pause between them."""


def cluster_speakers(words: SpokenWords, count: int | None = None) -> Ints:
    """Each word's speaker, numbered in the order in which they first speak.

    Clusters merge until there are `count` at most or, without it, until all pairs pass for two speakers.
    """
    if count == 1 or len(words.bounds) <= 2 * CHUNK:
        return np.zeros(len(words.bounds) - 1, int)
    scatters = gaussians.scatters_of(words.cepstra, words.bounds)
    phone_means = PhoneMeans(words.cepstra, words.phones)
    switch_costs = np.where(words.gaps >= PAUSE, SWITCH_COST_AT_PAUSE, SWITCH_COST)
    word_of_frame = owners(words.bounds)
    labels = _first_clusters(scatters, count or 1)
    while True:
        for _ in range(_RESEGMENTATIONS):
            scores = gaussians.log_likelihoods(scatters, gaussians.pooled(scatters, labels))
            labels = _renumbered(best_labels(ACOUSTIC_SCALE * scores.astype(np.float64), switch_costs))
        pairs = ~np.eye(labels.max() + 1, dtype=bool)
        separations = phone_means.separations(labels[word_of_frame])
        if len(pairs) <= count if count else (separations[pairs] > 1).all():
            return labels
        candidates = pairs & (separations < CLEARLY_APART)
        losses = gaussians.merging_losses(gaussians.pooled(scatters, labels))
        losses[~(candidates if candidates.any() else pairs)] = np.inf
        kept, merged = np.unravel_index(losses.argmin(), losses.shape)
        labels = _renumbered(np.where(labels == merged, kept, labels))


def _first_clusters(scatters: Floats, least: int) -> Ints:
    """Ward's clusters of short chunks. The chunks of a long recording are sampled, and the rest get -1."""
    means = scatters[:, -1, 1:-1] / scatters[:, -1, -1:]
    # Successive words mostly share their speaker, so their differences show what does not matter.
    means = means @ gaussians.whitening(np.diff(means, axis=0))
    chunks = np.arange(len(means) // CHUNK * CHUNK).reshape(-1, CHUNK)
    chunks = chunks[:: len(chunks) // MOST_CHUNKS + 1]
    wanted = max(min(FIRST_CLUSTERS, len(chunks) // 3), 4, least)
    labels = np.full(len(means), -1)
    labels[chunks] = fcluster(linkage(means[chunks].mean(axis=1), "ward"), wanted, "maxclust")[:, None] - 1
    return labels


def _renumbered(labels: Ints) -> Ints:
    _, firsts, inverse = np.unique(labels, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(firsts))[inverse]


@kernel
def best_labels(scores: Floats, switch_costs: Floats) -> Ints:
    """The Viterbi path through scores [words, clusters]. A change after word n costs `switch_costs[n]`."""
    came_from = np.empty(scores.shape, np.int64)
    totals = scores[0].copy()
    for n in range(1, len(scores)):
        best = totals.argmax()
        switched = totals[best] - switch_costs[n - 1]
        for k in range(len(totals)):
            came_from[n, k] = k if totals[k] >= switched else best
            totals[k] = max(totals[k], switched) + scores[n, k]
    labels = np.empty(len(scores), np.int64)
    labels[-1] = totals.argmax()
    for n in range(len(scores) - 1, 0, -1):
        labels[n - 1] = came_from[n, labels[n]]
    return labels
