"""Word confidences: a logistic regression from a lattice's posteriors to the chance of being right."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from hubbub.arrays import Flags, Floats
from hubbub.scoring.errors import Alignment
from hubbub.transcript import Span

FILE = "calibration.json"
_MARGIN = 1e-3  # A pruned lattice gives many words a posterior of 1.
_USUAL_SECONDS = 0.3
_PRIOR = np.array([0.0, 0.5, 0.0, 0.0])
"""Lattice posteriors are too sure. With little dev speech the weights stay near these."""
_PRIOR_PRECISION = 2.0
_ITERATIONS = 50


@dataclass(frozen=True)
class Calibration:
    weights: tuple[float, ...]
    """One for each column of `predictors`."""

    def __call__(self, words: Sequence[Span]) -> Floats:
        """The confidences of successive words, whose scores are their posteriors."""
        return _sigmoid(predictors(words) @ self.weights)

    @classmethod
    def fit(cls, hypotheses: Sequence[Sequence[Span]], alignments: Sequence[Alignment]) -> "Calibration":
        """`alignments` are those of the hypotheses with their references."""
        steps = (alignment.replace("D", "") for alignment in alignments)
        # A word that matched an optional one has no step, and its utterance is left out.
        pairs = [
            (words, each) for words, each in zip(hypotheses, steps, strict=True) if len(words) == len(each)
        ]
        is_right = np.array([step == "C" for _, each in pairs for step in each], bool)
        rows = np.concatenate([predictors(()), *(predictors(words) for words, _ in pairs)])
        return cls(tuple(logistic_regression(rows, is_right, _PRIOR, _PRIOR_PRECISION).round(4).tolist()))

    def save(self, folder: Path) -> None:
        (folder / FILE).write_text(json.dumps(asdict(self)))

    @classmethod
    def load(cls, path: Path) -> "Calibration":
        return cls(tuple(map(float, json.loads(path.read_bytes())["weights"])))


def predictors(words: Sequence[Span]) -> Floats:
    """[words, 4]: 1, the log odds of the posterior, the mean of the neighbours', and the log duration."""
    posteriors = np.clip([word.score or 0.0 for word in words], _MARGIN, 1 - _MARGIN)
    odds = np.log(posteriors / (1 - posteriors))
    padded = np.concatenate([odds[:1], odds, odds[-1:]])
    durations = np.maximum([word.end - word.start for word in words], 0.01)
    return np.column_stack(
        [np.ones_like(odds), odds, (padded[:-2] + padded[2:]) / 2, np.log(durations / _USUAL_SECONDS)]
    )


def logistic_regression(rows: Floats, labels: Flags, prior: Floats, precision: float) -> Floats:
    """The MAP weights under a Gaussian prior, by Newton's method. rows: [n, weights]."""
    weights = np.zeros_like(prior)
    for _ in range(_ITERATIONS):
        chances = _sigmoid(rows @ weights)
        gradient = rows.T @ (labels - chances) - precision * (weights - prior)
        curvature = (rows.T * chances * (1 - chances)) @ rows + precision * np.eye(len(prior))
        step = np.linalg.solve(curvature, gradient)
        weights = weights + step / max(np.abs(step).max(), 1)
    return weights


def _sigmoid(odds: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(odds / 2)
