"""Choose the LM weight and the word penalty on dev."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from hubbub.scoring.errors import ErrorCounts
from hubbub.scoring.sclite import Pair, count_errors


@dataclass(frozen=True, order=True)
class Weights:
    """A path costs graph + word_penalty × words + acoustic / lm_weight."""

    lm_weight: float
    word_penalty: float


type Transcribe = Callable[[list[Weights]], Sequence[Sequence[tuple[str, ...]]]]
"""For each of the weights, the hypothesis of every dev utterance, in the order of the references."""


@dataclass(frozen=True)
class TunedWeights:
    """The chosen weights, and the dev errors of all that were tried."""

    best: Weights
    grid: Mapping[Weights, ErrorCounts]


@dataclass(frozen=True)
class _Axis:
    """The values that a weight may take; those from `low` to `high` are on the grid."""

    values: tuple[float, ...]
    usual: float
    low: float
    high: float

    @property
    def tried(self) -> list[float]:
        return [value for value in self.values if self.low <= value <= self.high]

    def fixed(self, value: float | None) -> "_Axis":
        return self if value is None else _Axis((value,), value, value, value)

    def step(self, value: float, steps: int) -> float:
        """The value so many places further on, stopping at the ends."""
        return self.values[min(max(self.values.index(value) + steps, 0), len(self.values) - 1)]

    def grown_around(self, value: float) -> "_Axis":
        low = self.step(value, -2) if value == self.low else self.low
        high = self.step(value, 2) if value == self.high else self.high
        return replace(self, low=low, high=high)

    def neighbours(self, value: float) -> list[float]:
        """The smoothing window, in which the value itself counts twice."""
        return [min(max(self.step(value, steps), self.low), self.high) for steps in (-1, 0, 0, 1)]

    def oddness(self, value: float) -> int:
        return (self.values.index(value) - self.values.index(self.usual)) ** 2


_LM_WEIGHT = _Axis(
    (1, 2, 3, 4, 5, 6, 8, 10, 12, 14, 16, 18, 20, 23, 26, 30, 35, 40, 50, 60, 75, 100), 14, 8, 20
)
_WORD_PENALTY = _Axis((-8, -6, -4, -3, -2, -1.5, -1, -0.5, 0, 0.5, 1, 1.5, 2, 3, 4, 6, 8, 12), 0, -1, 1)


def tune(
    references: Sequence[Sequence[str]],
    transcribe: Transcribe,
    lm_weight: float | None = None,
    word_penalty: float | None = None,
    speakers: Sequence[str] = (),
    count: Callable[[Sequence[Pair]], Sequence[ErrorCounts]] = count_errors,
) -> TunedWeights:
    """Search a grid, which grows while the best point lies on its edge. A given value stays fixed.

    On a small dev set the lowest count is often luck, so each point is judged together with its
    neighbours, and ties go to the point nearest the usual weights. With the references' `speakers`,
    the word penalty is only as large as they agree on.
    """
    weights = _LM_WEIGHT.fixed(lm_weight)
    penalties = _WORD_PENALTY.fixed(word_penalty)
    grid: dict[Weights, ErrorCounts] = {}
    scored: dict[tuple[int, tuple[str, ...]], ErrorCounts] = {}
    errors: dict[Weights, list[int]] = {}
    while untried := [point for point in _points(weights.tried, penalties.tried) if point not in grid]:
        outputs = transcribe(untried)
        if any(len(output) != len(references) for output in outputs):
            raise ValueError("`transcribe` must give one hypothesis for each reference")
        # Neighbouring weights mostly agree, so few of the hypotheses are new.
        new = list({key: None for output in outputs for key in enumerate(output) if key not in scored})
        scored.update(zip(new, count([(references[n], words) for n, words in new]), strict=True))
        for point, output in zip(untried, outputs, strict=True):
            counts = [scored[key] for key in enumerate(output)]
            grid[point] = sum(counts, ErrorCounts())
            errors[point] = [each.errors for each in counts]
        for point in _minima(grid, weights, penalties):
            weights = weights.grown_around(point.lm_weight)
            penalties = penalties.grown_around(point.word_penalty)
    best = _minima(grid, weights, penalties)[0]
    return TunedWeights(_with_least_penalty(best, errors, speakers), dict(sorted(grid.items())))


def _with_least_penalty(
    best: Weights, errors: Mapping[Weights, list[int]], speakers: Sequence[str]
) -> Weights:
    """The penalty nearest 0 that loses to the best by half a standard error at most, or by one speaker alone.

    A few odd speakers can pull the best penalty far.
    """
    names, numbers = np.unique(speakers, return_inverse=True)
    if len(names) < 2:
        return best

    def is_as_good(point: Weights) -> bool:
        losses = np.bincount(numbers, np.subtract(errors[point], errors[best]))
        standard_error = losses.std(ddof=1) * np.sqrt(len(names))
        return bool(losses.sum() <= max(standard_error / 2, losses.max()))

    low, high = sorted((0, best.word_penalty))
    nearer = (
        point for point in errors if point.lm_weight == best.lm_weight and low <= point.word_penalty <= high
    )
    return min(filter(is_as_good, nearer), key=lambda point: abs(point.word_penalty))


def _points(lm_weights: Sequence[float], penalties: Sequence[float]) -> list[Weights]:
    return [Weights(float(weight), float(penalty)) for weight, penalty in product(lm_weights, penalties)]


def _minima(grid: Mapping[Weights, ErrorCounts], weights: _Axis, penalties: _Axis) -> tuple[Weights, Weights]:
    """The best point with smoothing, and the best without."""

    def smoothed(point: Weights) -> int:
        window = _points(weights.neighbours(point.lm_weight), penalties.neighbours(point.word_penalty))
        return sum(grid[neighbour].errors for neighbour in window)

    usual_first = sorted(
        grid, key=lambda p: (weights.oddness(p.lm_weight) + penalties.oddness(p.word_penalty), p)
    )
    return min(usual_first, key=smoothed), min(usual_first, key=lambda point: grid[point].errors)
