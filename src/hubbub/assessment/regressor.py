"""Boosted regression trees, which give a phone the score that raters would."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hubbub.arrays import Floats, Ints

BEST = 2.0
_MOST_PHONES = 200_000  # More take longer, and add little.


@dataclass(frozen=True)
class ScoreRegressor:
    """The trees are plain arrays, [trees, nodes], so that a stored model holds no pickle."""

    mean: float
    feature: Ints
    threshold: Floats
    children: Ints
    """[trees, nodes, 2]. Both children of a leaf are the leaf itself."""
    value: Floats
    accept_from: float = 1.0
    """A word is accepted if none of its phones scores less."""

    @classmethod
    def fit(cls, features: Floats, scores: Floats) -> "ScoreRegressor":
        from sklearn.ensemble import GradientBoostingRegressor

        rate = 0.05
        step = len(scores) // _MOST_PHONES + 1
        features = features[::step]
        scores = scores[::step]
        regressor = GradientBoostingRegressor(
            n_estimators=200,
            learning_rate=rate,
            max_depth=5,
            min_samples_leaf=30,
            subsample=0.5,
            max_features=0.2,
            random_state=0,
        )
        trees = [stage.tree_ for [stage] in regressor.fit(features, scores).estimators_]
        size = max(tree.node_count for tree in trees)

        def table(rows: Sequence[np.ndarray]) -> np.ndarray:
            return np.array([np.pad(row, (0, size - len(row))) for row in rows])

        sides = np.stack(
            [table([t.children_left for t in trees]), table([t.children_right for t in trees])], axis=2
        )
        return cls(
            float(scores.mean()),
            table([tree.feature for tree in trees]).clip(0),
            table([tree.threshold for tree in trees]),
            np.where(sides < 0, np.arange(size)[:, None], sides),
            rate * table([tree.value.ravel() for tree in trees]),
        )

    def __call__(self, features: Floats) -> Floats:
        trees = np.arange(len(self.value))
        rows = np.arange(len(features))[:, None]
        nodes = np.zeros((len(features), len(trees)), int)
        last = None
        while last is None or (nodes != last).any():
            right = features[rows, self.feature[trees, nodes]] > self.threshold[trees, nodes]
            last = nodes
            nodes = self.children[trees, nodes, right.astype(int)]
        return np.clip(self.mean + self.value[trees, nodes].sum(axis=1), 0, BEST)  # type: ignore[no-any-return]

    def save(self, path: Path) -> None:
        path.write_text(json.dumps({name: np.asarray(v).tolist() for name, v in vars(self).items()}))

    @classmethod
    def load(cls, path: Path) -> "ScoreRegressor":
        stored = json.loads(path.read_bytes())
        return cls(**{name: np.array(v) if isinstance(v, list) else v for name, v in stored.items()})  # type: ignore[arg-type]
