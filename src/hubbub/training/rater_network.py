"""Training the network that tells, from an encoder's states over a phone, which it is and how it is rated."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from hubbub.arrays import Floats, Ints
from hubbub.assessment.regressor import BEST
from hubbub.network import Network
from hubbub.training.network import LabelledUtterance, LayerShape, NetworkRecipe, train_network
from hubbub.workers import Workers

EPOCHS = 8
WELL_SAID = 1.6
"""Only phones with at least this score show what a sound is like."""
SCORE_WEIGHT = 5.0
"""Of a score's squared error, against the cross-entropy of the sound."""
_SCORE_UNIT = 0.1  # An untrained network's outputs are near 1, and must not swamp the scores.
_LEVELS = 101  # A label holds a sound and one of so many scores.


class RatedPhones(NamedTuple):
    """Of one utterance."""

    states: Floats
    """[phones, dim]"""
    sounds: Ints
    scores: Floats


def train_rater_network(data: Sequence[RatedPhones], sound_count: int, workers: Workers) -> Network:
    """Its outputs are those that `hubbub.assessment.features.network_features` takes."""
    utterances = [
        LabelledUtterance(
            partial(_rows, states),
            (sounds * _LEVELS + np.round(scores / BEST * (_LEVELS - 1)).astype(int))[:, None],
        )
        for states, sounds, scores in data
    ]
    recipe = NetworkRecipe(
        [LayerShape(256)], chunk=4, batch=256, rate=3e-3, dropout=0.2, input_dropout=0.2, loss=_loss
    )
    return train_network(recipe, utterances, 2 * sound_count + 1, EPOCHS, workers).network


def _rows(states: Floats, first: int, end: int) -> Floats:
    return states[first:end]


def _loss(outputs: Tensor, labels: Tensor) -> Tensor:
    sounds = labels // _LEVELS
    scores = labels % _LEVELS * BEST / (_LEVELS - 1)
    logits, shares = outputs[:, :-1].chunk(2, dim=1)
    predicted = BEST + _SCORE_UNIT * (shares[torch.arange(len(sounds)), sounds] + outputs[:, -1])
    misses = functional.cross_entropy(logits, sounds, reduction="none")
    return (SCORE_WEIGHT * (predicted - scores).square() + misses * (scores >= WELL_SAID)).sum()
