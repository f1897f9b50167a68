import math

import numpy as np
import pytest

from hubbub.scoring.bootstrap import interval
from hubbub.scoring.errors import ErrorCounts


@pytest.fixture
def utterances():
    rng = np.random.default_rng(3)
    return [ErrorCounts(int(n), int(rng.binomial(n, rng.beta(1, 4)))) for n in rng.integers(1, 30, 300)]


def test_the_interval_is_that_of_redrawing_utterances_one_by_one(utterances):
    counts = np.array([(u.errors, u.words) for u in utterances])
    errors, words = counts[np.random.default_rng(9).integers(300, size=(10_000, 300))].sum(axis=1).T
    assert interval(utterances) == pytest.approx(np.percentile(100 * errors / words, [2.5, 97.5]), abs=0.25)


def test_only_the_seed_moves_the_interval(utterances):
    assert interval(utterances) == interval(reversed(utterances)) != interval(utterances, seed=1)


def test_empty_references_are_no_trouble():
    assert all(map(math.isnan, interval([]) + interval([ErrorCounts(ins=2)])))
    assert interval([ErrorCounts()] + [ErrorCounts(4, 1), ErrorCounts(4, 2)] * 5)[0] > 25


@pytest.mark.parametrize(
    "utterances",
    [
        [ErrorCounts(2, 1)],
        [ErrorCounts(9, n) for n in range(9)],
        [ErrorCounts(9, 1), ErrorCounts(9, 5)] + [ErrorCounts()] * 20,
        [ErrorCounts(7)] * 500,
        [ErrorCounts(3 * n, n) for n in range(1, 30)],
    ],
    ids=["one", "nine", "two with words", "no error", "one rate"],
)
def test_too_few_utterances_or_no_variation_give_no_interval(utterances):
    assert all(map(math.isnan, interval(utterances)))
