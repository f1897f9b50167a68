import pytest

from hubbub.scoring import tuning
from hubbub.scoring.errors import ErrorCounts
from hubbub.scoring.tuning import Weights, tune

WORDS = 100


def tune_on(errors, **fixed):
    """Tune a recogniser that makes `errors(lm_weight, word_penalty)` errors in one of two utterances."""
    asked = []

    def transcribe(points):
        asked.extend(points)
        wrong = [min(WORDS, round(errors(point.lm_weight, point.word_penalty))) for point in points]
        return [[("x",) * n + ("a",) * (WORDS - n), ("b",)] for n in wrong]

    result = tune([("a",) * WORDS, ("b",)], transcribe, **fixed)
    assert sorted(asked) == list(result.grid)
    return result


def test_a_minimum_inside_the_grid_is_found_without_growing_it():
    result = tune_on(lambda weight, penalty: 3 + 2 * abs(weight - 12) + 8 * abs(penalty - 0.5))
    assert result.best == Weights(12, 0.5)
    assert result.grid[result.best] == ErrorCounts(WORDS + 1, sub=3)
    assert len(result.grid) == 35


@pytest.mark.parametrize("best", [Weights(30, 0), Weights(4, 0), Weights(14, 3), Weights(26, -2)])
def test_the_grid_grows_past_a_minimum_outside_it(best):
    result = tune_on(
        lambda weight, penalty: 2 * abs(weight - best.lm_weight) + 8 * abs(penalty - best.word_penalty)
    )
    assert result.best == best
    assert min(result.grid).lm_weight < best.lm_weight < max(result.grid).lm_weight
    assert min(result.grid).word_penalty < best.word_penalty < max(result.grid).word_penalty


def test_growth_is_bounded():
    assert tune_on(lambda weight, penalty: (130 - weight - 2 * penalty) * 0.7).best == Weights(100, 12)


def test_ties_go_to_the_usual_weights():
    result = tune_on(lambda weight, penalty: 0)
    assert (result.best, len(result.grid)) == (Weights(14, 0), 35)


def test_a_broad_minimum_beats_a_lucky_point():
    def errors(weight, penalty):
        return 4 if (weight, penalty) == (10, -0.5) else 5 if 14 <= weight <= 18 else 9

    assert tune_on(errors).best == Weights(16, 0)


def test_given_values_stay_fixed():
    def errors(weight, penalty):
        return abs(weight - 16) + 4 * abs(penalty - 2)

    assert tune_on(errors, lm_weight=11.5).best == Weights(11.5, 2)
    assert tune_on(errors, word_penalty=0).best == Weights(16, 0)
    assert list(tune_on(errors, lm_weight=7, word_penalty=0.3).grid) == [Weights(7, 0.3)]


def test_each_distinct_hypothesis_is_scored_once():
    scored = []
    tune_on(
        lambda weight, penalty: weight < 20,
        count=lambda pairs: scored.extend(pairs) or tuning.count_errors(pairs),
    )
    assert len(scored) == 3


@pytest.mark.parametrize(("gaining", "penalty"), [(1, 0), (8, 3)])
def test_the_penalty_is_only_as_large_as_the_speakers_agree_on(gaining, penalty):
    def transcribe(points):
        slow = [("a",) + ("x",) * round(40 * abs(point.word_penalty - 3)) for point in points]
        fluent = [("x",) * (point.word_penalty > 0) + ("a",) for point in points]
        return [[one] * gaining + [other] * (8 - gaining) for one, other in zip(slow, fluent, strict=True)]

    assert tune([("a",)] * 8, transcribe).best.word_penalty == 3
    assert tune([("a",)] * 8, transcribe, speakers=list("ABCDEFGH")).best.word_penalty == penalty
