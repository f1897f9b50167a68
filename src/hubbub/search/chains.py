"""Viterbi over plain chains of states, where every path counts and none may be pruned."""

import numpy as np

from hubbub.acoustic.gmm import Gmm, PackedGmm
from hubbub.acoustic.lanes import WIDTH
from hubbub.acoustic.scorer import score_tile, workspace_for
from hubbub.arrays import Floats, Ints
from hubbub.jit import kernel

_NEVER = -1e30
_CHAIN, _START, _END, _RATIO = range(4)
"""The columns of a hit."""


@kernel
def scan(scores: Floats, columns: Ints, bounds: Ints, fillers: int, cost: float, floor: float) -> Floats:
    """The keyword-and-filler network. Returns rows of (keyword chain, first frame, end, ratio).

    scores: [frames, pdfs]. Chain n has the `columns` from `bounds[n]` up to `bounds[n + 1]`. The first
    `fillers` chains form a loop, in which each costs `cost`. A keyword may start wherever a filler ends. Its
    log-likelihood ratio is against the best path through fillers alone. Of hits that overlap, the best stays.
    """
    total = np.full(len(columns), _NEVER)
    start = np.zeros(len(columns), np.int32)
    pending = np.zeros((len(bounds) - 1, 4))
    hits = [np.zeros(4)]
    loop = 0.0
    for t in range(len(scores)):
        entry = loop
        row = scores[t]
        loop = _NEVER
        for n in range(len(bounds) - 1):
            first = bounds[n]
            last = bounds[n + 1] - 1
            for s in range(last, first, -1):
                if total[s - 1] > total[s]:
                    total[s] = total[s - 1]
                    start[s] = start[s - 1]
                total[s] += row[columns[s]]
            if entry > total[first]:
                total[first] = entry
                start[first] = t
            total[first] += row[columns[first]]
            if n < fillers:
                loop = max(loop, total[last] - cost)
            elif total[last] > _NEVER / 2 and total[last] - loop > floor:
                hit = pending[n]
                ratio = total[last] - loop
                apart = start[last] >= hit[_END]
                if apart and hit[_END]:
                    hits.append(hit.copy())
                if apart or ratio > hit[_RATIO]:
                    hit[_CHAIN] = n - fillers
                    hit[_START] = start[last]
                    hit[_END] = t + 1
                    hit[_RATIO] = ratio
    for hit in pending:
        if hit[_END]:
            hits.append(hit.copy())
    table = np.empty((len(hits) - 1, 4))
    for n in range(len(table)):
        for column in range(4):
            table[n, column] = hits[n + 1][column]
    return table


@kernel
def state_means(scores: Floats, reference: Floats, columns: Ints, bounds: Ints, hits: Ints) -> Floats:
    """For each (chain, first frame, end): the mean over its states of each one's mean lead on `reference`.

    A sum over frames would let a path rush through the states that do not fit.
    """
    means = np.empty(len(hits))
    for n in range(len(hits)):
        chain = columns[bounds[hits[n, 0]] : bounds[hits[n, 0] + 1]]
        # Of the best path into each state: its total, its earlier states' means, its lead and frames here.
        total = np.full(len(chain), _NEVER)
        earlier = np.zeros(len(chain))
        lead = np.zeros(len(chain))
        frames = np.zeros(len(chain))
        total[0] = 0
        for t in range(hits[n, 1], hits[n, 2]):
            for s in range(min(len(chain) - 1, t - hits[n, 1]), -1, -1):
                if s and total[s - 1] > total[s]:
                    total[s] = total[s - 1]
                    earlier[s] = earlier[s - 1] + lead[s - 1] / frames[s - 1]
                    lead[s] = frames[s] = 0
                gain = scores[t, chain[s]] - reference[t]
                total[s] += gain
                lead[s] += gain
                frames[s] += 1
        means[n] = (earlier[-1] + lead[-1] / frames[-1]) / len(chain)
    return means


def compete(gmm: Gmm, frames: Floats, spans: Ints, rivals: Ints) -> tuple[Floats, Floats]:
    """The log-likelihood of each span under each of its rival chains, and under each frame's best pdf.

    spans: [n, 2], first frame and end; rivals: [n, chains, states] of pdfs → [n, chains] and [n].
    """
    return _compete(
        gmm.packed, workspace_for(gmm.packed), frames, spans.astype(np.int64), rivals.astype(np.int32)
    )


@kernel
def _compete(
    gmm: PackedGmm, workspace: Floats, frames: Floats, spans: Ints, rivals: Ints
) -> tuple[Floats, Floats]:
    count, chains, states = rivals.shape
    totals = np.full((count, chains, states), _NEVER)
    free = np.zeros(count)
    block = np.zeros((frames.shape[1], WIDTH), np.float32)
    tiles = np.empty((states, WIDTH), np.float32)
    best = np.empty(WIDTH)
    for n in range(count):
        totals[n, :, 0] = 0
        for first in range(spans[n, 0], spans[n, 1], WIDTH):
            width = min(WIDTH, spans[n, 1] - first)
            for lane in range(width):
                best[lane] = _NEVER
                for d in range(len(block)):
                    block[d, lane] = frames[first + lane, d]
            for chain in range(chains):
                total = totals[n, chain]
                for s in range(states):
                    score_tile(gmm, rivals[n, chain, s], block, workspace, tiles, s)
                    for lane in range(width):
                        best[lane] = max(best[lane], tiles[s, lane])
                for lane in range(width):
                    for s in range(min(states - 1, first + lane - spans[n, 0]), -1, -1):
                        total[s] = max(total[s], total[max(s - 1, 0)]) + tiles[s, lane]
            free[n] += best[:width].sum()
    return totals[:, :, -1], free
