from itertools import combinations

import numpy as np
import pytest

from hubbub.acoustic.gmm import Gmm
from hubbub.acoustic.scorer import log_likelihoods
from hubbub.search.chains import compete, scan, state_means


def best_through(scores, chain):
    """By trying every place at which each state may start."""
    cuts = combinations(range(1, len(scores)), len(chain) - 1)
    paths = (np.repeat(chain, np.diff([0, *cut, len(scores)])) for cut in cuts)
    return max((scores[np.arange(len(scores)), path].sum() for path in paths), default=-np.inf)


@pytest.mark.parametrize("seed", range(10))
def test_the_best_hit_has_the_ratio_that_trying_everything_gives(seed):
    scores = np.random.default_rng(seed).normal(size=(9, 6)).astype(np.float32)
    fillers, keyword, loop = [[0], [1, 2]], [3, 4, 5], [0.0]
    for end in range(1, 10):
        loop.append(
            max(loop[a] + best_through(scores[a:end], unit) - 0.5 for a in range(end) for unit in fillers)
        )
    ratios = {
        (a, b): loop[a] + best_through(scores[a:b], keyword) - loop[b] for a, b in combinations(range(10), 2)
    }
    hits = scan(scores, np.arange(6), np.array([0, 1, 3, 6]), 2, 0.5, -100.0)
    _, start, end, ratio = hits[hits[:, 3].argmax()]
    assert (start, end) == max(ratios, key=ratios.get)
    assert ratio == pytest.approx(max(ratios.values()), abs=1e-4)


@pytest.mark.parametrize("seed", range(5))
def test_each_rival_gets_its_best_path(seed):
    random = np.random.default_rng(seed)
    gmm = Gmm(np.arange(6), np.ones(5), random.normal(size=(5, 4)), np.ones((5, 4)))
    frames, spans = random.normal(size=(40, 4)).astype(np.float32), np.array([[0, 3], [3, 22], [30, 38]])
    rivals, scores = random.integers(5, size=(3, 2, 3)), log_likelihoods(gmm, frames)
    totals, free = compete(gmm, frames, spans, rivals)
    for n, (first, end) in enumerate(spans):
        assert totals[n] == pytest.approx(
            [best_through(scores[first:end], chain) for chain in rivals[n]], abs=1e-3
        )
        assert free[n] == pytest.approx(scores[first:end, rivals[n].ravel()].max(axis=1).sum(), abs=1e-3)


def test_each_state_counts_alike_however_long_it_lasts():
    scores = np.full((8, 2), -9, np.float32)
    scores[1:6, 0], scores[6, 1] = 3, -3
    means = state_means(scores, np.ones(8, np.float32), np.arange(2), np.array([0, 2]), np.array([[0, 1, 7]]))
    assert means.tolist() == [(2 - 4) / 2]
