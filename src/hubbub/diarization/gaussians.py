"""A full-covariance Gaussian for each cluster, from statistics that add.

A *scatter* is Σ z zᵀ over some frames, where z is a whitened frame followed by a 1. Its last row so holds
their sum and their count.
"""

import numpy as np

from hubbub.arrays import Floats, Ints

PRIOR_FRAMES = 200.0
"""Imagined frames with the whole recording's covariance, which keep that of a small cluster usable."""
_RIDGE = 1e-3


def whitening(deviations: Floats) -> Floats:
    """[dim, dim]: the matrix that gives [rows, dim] deviations from their means a unit covariance."""
    covariance = deviations.T @ deviations / len(deviations) + _RIDGE * np.eye(deviations.shape[1])
    return np.linalg.inv(np.linalg.cholesky(covariance)).T.astype(np.float32)


def scatters_of(frames: Floats, bounds: Ints) -> Floats:
    """[words, dim + 1, dim + 1]. `bounds` says where each word's frames start."""
    centred = frames - frames.mean(axis=0)
    extended = np.pad(centred @ whitening(centred), ((0, 0), (0, 1)), constant_values=1)
    scatters = np.empty((len(bounds) - 1, extended.shape[1], extended.shape[1]), np.float32)
    for n, word in enumerate(np.split(extended, bounds[1:-1])):
        scatters[n] = word.T @ word
    return scatters


def pooled(scatters: Floats, labels: Ints) -> Floats:
    """By cluster. A word with a negative label is in none."""
    members = (labels == np.arange(labels.max() + 1)[:, None]).astype(np.float32)
    return np.tensordot(members, scatters, 1).astype(np.float64)


def log_likelihoods(scatters: Floats, clusters: Floats) -> Floats:
    """[words, clusters]: of each word's frames under each cluster's Gaussian, up to a constant."""
    means, covariances = _estimated(clusters)
    identities = np.broadcast_to(np.eye(means.shape[1]), covariances.shape)
    centring = np.concatenate([identities, -means[:, :, None]], axis=2)
    forms = centring.swapaxes(1, 2) @ np.linalg.solve(covariances, centring)
    forms[:, -1, -1] += np.linalg.slogdet(covariances).logabsdet
    return -0.5 * np.tensordot(scatters, forms.astype(np.float32), ((1, 2), (1, 2)))


def merging_losses(clusters: Floats) -> Floats:
    """[clusters, clusters]: the generalised likelihood ratio (GLR) of two Gaussians against one."""
    apart = _fit(clusters)
    return apart[:, None] + apart - _fit(clusters[:, None] + clusters)


def _fit(scatters: Floats) -> Floats:
    _, covariances = _estimated(scatters)
    fit: Floats = -0.5 * (scatters[..., -1, -1] + PRIOR_FRAMES) * np.linalg.slogdet(covariances).logabsdet
    return fit


def _estimated(scatters: Floats) -> tuple[Floats, Floats]:
    counts = scatters[..., -1:, -1:]
    sums = scatters[..., -1:, :-1]
    centred = scatters[..., :-1, :-1] - sums.swapaxes(-1, -2) @ sums / counts
    covariances = (centred + PRIOR_FRAMES * np.eye(sums.shape[-1])) / (counts + PRIOR_FRAMES)
    return (sums / counts)[..., 0, :], covariances
