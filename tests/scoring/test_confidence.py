import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize

from hubbub.scoring.confidence import Calibration, logistic_regression
from hubbub.transcript import Span


@settings(derandomize=True, max_examples=20, deadline=None)
@given(st.integers(0, 2**32 - 1), st.integers(0, 200), st.sampled_from([0, 0.5, 1]))
def test_newtons_method_finds_what_a_general_optimiser_does(seed, count, share):
    random = np.random.default_rng(seed)
    rows, labels, prior = random.normal(1, 4, (count, 3)), random.random(count) < share, random.normal(size=3)

    def loss(weights):
        return (
            np.logaddexp(0, np.where(labels, -1, 1) * (rows @ weights)).sum() + ((weights - prior) ** 2).sum()
        )

    assert logistic_regression(rows, labels, prior, 2) == pytest.approx(minimize(loss, prior).x, abs=1e-3)


def test_words_marked_nine_tenths_are_right_nine_times_in_ten():
    random = np.random.default_rng(0)
    odds = random.normal(1, 1.5, 20_000)
    is_right = random.random(len(odds)) < 1 / (1 + np.exp(-odds))
    words = [Span("w", 0, 0.3, posterior) for posterior in 1 / (1 + np.exp(-2 * odds - 1))]
    steps = "".join("DC" if right else "S" for right in is_right[:10_000])
    # The second utterance has a word that matched an optional one.
    confidences = Calibration.fit([words[:10_000], words[:3]], [steps, "CC"])(words[10_000:])
    assert is_right[10_000:][abs(confidences - 0.9) < 0.05].mean() == pytest.approx(0.9, abs=0.02)


def test_without_dev_words_confidences_keep_their_order_and_stay_below_one():
    calibration = Calibration.fit([], [])
    low, middle, high = calibration([Span("w", 0, 0.3, posterior) for posterior in (0, 0.8, 1)])
    assert 0 < low < middle < high < 1
    assert len(calibration([])) == 0
