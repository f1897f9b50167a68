"""The backgrounds' transforms, and an utterance seen through each of them."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hubbub.adapt.affine import apply, identity, log_determinant
from hubbub.arrays import Floats, Ints
from hubbub.conditions.settings import CLEAN
from hubbub.kaldi.objects import read_matrix, write_matrix
from hubbub.search.viterbi import Observations

LEAST_PRIOR = 0.05
"""A background that a speaker has not had so far must still be found where it is clear."""


@dataclass(frozen=True)
class BackgroundModel:
    names: tuple[str, ...]
    transforms: Floats
    """[backgrounds, dim, dim + 1]"""

    @classmethod
    def none(cls, dim: int) -> "BackgroundModel":
        return cls((CLEAN,), identity(dim)[None])

    def save(self, folder: Path) -> None:
        (folder / "backgrounds.json").write_text(json.dumps(self.names))
        write_matrix(np.concatenate(self.transforms), folder / "backgrounds.mat")

    @classmethod
    def load(cls, folder: Path) -> "BackgroundModel":
        names = tuple(json.loads((folder / "backgrounds.json").read_text()))
        return cls(names, np.array(np.split(read_matrix(folder / "backgrounds.mat"), len(names)), np.float64))


def observe(frames: Floats, transforms: Floats, switch_cost: float, switching: str) -> Observations:
    """A view for each transform, with log |det A| as its bonus."""
    bonus = np.tile(np.array([log_determinant(t) for t in transforms], np.float32), (len(frames), 1))
    views = np.stack([apply(transform, frames) for transform in transforms])
    return Observations(views, bonus, switch_cost, switching)


def log_priors(timeline: Ints, count: int) -> Floats:
    """[backgrounds]: 0 for one that has its even share of a speaker's frames, and less for a rarer one.

    A background that a speaker lacks would otherwise serve as a second way to fit their words.
    """
    shares = np.bincount(timeline, minlength=count) / len(timeline)
    priors: Floats = np.log(np.clip(count * shares, LEAST_PRIOR, 1))
    return priors
