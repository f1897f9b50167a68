"""The scorer: log-likelihoods of frames under pdfs.

The frames × pdfs matrix is computed in *tiles* of one pdf and WIDTH frames. A search asks only for the
tiles that its paths touch; `log_likelihoods` fills them all.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from hubbub.acoustic import lanes
from hubbub.acoustic.gmm import Gmm, PackedGmm
from hubbub.acoustic.lanes import WIDTH
from hubbub.arrays import Floats, Ints, Scalar
from hubbub.jit import inner_kernel, kernel

_LN2 = math.log(2)
_BATCH = 1024  # frames
MIN_POSTERIOR = 1e-4
"""Smaller shares of a frame are left out of statistics."""


def blocks_of(frames: Floats) -> Floats:
    """[..., frames, dim] → [..., blocks, dim, WIDTH], padded with zeros."""
    *lead, count, dim = frames.shape
    padded = np.zeros((*lead, count + -count % WIDTH, dim), np.float32)
    padded[..., :count, :] = frames
    return np.ascontiguousarray(padded.reshape(*lead, -(-count // WIDTH), WIDTH, dim).swapaxes(-1, -2))


def workspace_for(gmm: PackedGmm) -> Floats:
    """The scratch space that `score_tile` needs."""
    return np.empty((np.diff(gmm.bounds).max() + 1, WIDTH), np.float32)


@inner_kernel
def _exp(x: Any) -> Any:
    """For x ≤ 0, to six digits: x = n ln 2 + r, and a Taylor series in r."""
    x = lanes.maximum(x, -60.0)
    n = lanes.truncate(x * (1 / _LN2), -0.5)
    r = x - n * _LN2
    return lanes.ldexp(1 + r * (1 + r * (1 / 2 + r * (1 / 6 + r * (1 / 24 + r * (1 / 120))))), n)


@inner_kernel
def _log(x: Any) -> Any:
    """For x > 0, to six digits: x = 2ⁿ m with m near 1, and the series of artanh."""
    n = lanes.exponent(x * math.sqrt(2), 0.0)
    m = lanes.ldexp(x, 0 - n)
    z = (m - 1) / (m + 1)
    return n * _LN2 + z * (2 + z * z * (2 / 3 + z * z * (2 / 5)))


@inner_kernel
def score_tile(gmm: PackedGmm, pdf: int, block: Floats, workspace: Floats, out: Floats, row: Scalar) -> None:
    """Write log Σ w N(x) of the frames in `block` [dim, WIDTH] to `out[row]`.

    `workspace` is left holding the Gaussians' likelihoods up to a common factor, a row each, then their sum.
    """
    first = gmm.bounds[pdf]
    count = gmm.bounds[pdf + 1] - gmm.bounds[pdf]
    dim = len(block)
    zero = lanes.maximum(0.0, 0.0)
    peak = zero - 1e30
    for g in range(count):
        terms = gmm.terms[first + g]
        even = odd = zero  # Two sums, so that neither addition waits for the one before.
        for pair in range(dim // 2):
            d = 2 * pair
            a = lanes.load(block, d) * terms[d, 0] - terms[d, 1]
            b = lanes.load(block, d + 1) * terms[d + 1, 0] - terms[d + 1, 1]
            even = even + a * a
            odd = odd + b * b
        if dim % 2:
            a = lanes.load(block, dim - 1) * terms[dim - 1, 0] - terms[dim - 1, 1]
            even = even + a * a
        score = gmm.constants[first + g] - (even + odd)
        lanes.store(workspace, g, score)
        peak = lanes.maximum(peak, score)
    total = zero
    for g in range(count):
        share = _exp(lanes.load(workspace, g) - peak)
        lanes.store(workspace, g, share)
        total = total + share
    lanes.store(workspace, count, total)
    lanes.store(out, row, peak + _log(total))


def log_likelihoods(gmm: Gmm, frames: Floats) -> Floats:
    """[frames, dim] → [frames, pdfs]."""
    blocks = blocks_of(frames)
    tiles = np.empty((len(blocks), len(gmm.bounds) - 1, WIDTH), np.float32)
    _score_all(gmm.packed, blocks, workspace_for(gmm.packed), tiles)
    return tiles.swapaxes(1, 2).reshape(-1, tiles.shape[1])[: len(frames)]


def misfits(gmm: Gmm, frames: Floats, pdfs: Ints) -> Floats:
    """[frames]: by how much log-likelihood the best of all pdfs beats the given one."""
    gaps = np.empty(len(frames), np.float32)
    for first in range(0, len(frames), _BATCH):
        part = slice(first, first + _BATCH)
        scores = log_likelihoods(gmm, frames[part])
        gaps[part] = scores.max(axis=1) - scores[np.arange(len(scores)), pdfs[part]]
    return gaps


@inner_kernel
def _score_all(gmm: PackedGmm, blocks: Floats, workspace: Floats, tiles: Floats) -> None:
    for b in range(len(blocks)):
        for pdf in range(tiles.shape[1]):
            score_tile(gmm, pdf, blocks[b], workspace, tiles[b], pdf)


class Posteriors(NamedTuple):
    """Each Gaussian's share of each frame aligned to its pdf, as a sparse list."""

    frame: Ints
    gaussian: Ints
    share: Floats
    scores: Floats
    """[frames]: each frame's log-likelihood, or 0 if it has no pdf."""


def posteriors(gmm: Gmm, frames: Floats, pdfs: Ints) -> Posteriors:
    """frames: [n, dim], float32; pdfs: [n], negative for a frame to leave out."""
    return Posteriors(*_posteriors(gmm.packed, frames, pdfs.astype(np.int32), workspace_for(gmm.packed)))


@kernel
def _posteriors(
    gmm: PackedGmm, frames: Floats, pdfs: Ints, workspace: Floats
) -> tuple[Ints, Ints, Floats, Floats]:
    order, starts = _sort_by_pdf(pdfs, len(gmm.bounds) - 1)
    most = ((starts[1:] - starts[:-1]) * (gmm.bounds[1:] - gmm.bounds[:-1])).sum() + 1
    frame = np.empty(most, np.int32)
    gaussian = np.empty(most, np.int32)
    share = np.empty(most, np.float32)
    scores = np.zeros(len(frames), np.float32)
    block = np.zeros((frames.shape[1], WIDTH), np.float32)
    tile = np.empty((1, WIDTH), np.float32)
    n = 0
    for pdf in range(len(starts) - 1):
        count = gmm.bounds[pdf + 1] - gmm.bounds[pdf]
        for start in range(starts[pdf], starts[pdf + 1], WIDTH):
            width = min(WIDTH, starts[pdf + 1] - start)
            for d in range(len(block)):
                for lane in range(width):
                    block[d, lane] = frames[order[start + lane], d]
            score_tile(gmm, pdf, block, workspace, tile, 0)
            for lane in range(width):
                t = order[start + lane]
                scale = np.float32(1) / workspace[count, lane]
                scores[t] = tile[0, lane]
                for g in range(count):
                    frame[n] = t
                    gaussian[n] = gmm.bounds[pdf] + g
                    share[n] = workspace[g, lane] * scale
                    n += share[n] > MIN_POSTERIOR
    return frame[:n], gaussian[:n], share[:n], scores


@kernel
def _sort_by_pdf(pdfs: Ints, count: int) -> tuple[Ints, Ints]:
    starts = np.zeros(count + 2, np.int64)
    for pdf in pdfs:
        if pdf >= 0:
            starts[pdf + 2] += 1
    starts = np.cumsum(starts)
    order = np.empty(starts[-1], np.uint32)
    for t, pdf in enumerate(pdfs):
        if pdf >= 0:
            order[starts[pdf + 1]] = t
            starts[pdf + 1] += 1
    return order, starts[:-1]
