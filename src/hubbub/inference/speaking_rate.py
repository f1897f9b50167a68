"""Fitting the weights of the search to how fast someone speaks.

A slow speaker gives each phone more frames, and so more say against the language model. Their long sounds
also leave room for words that they did not say.
"""

import math

import numpy as np

from hubbub.acoustic.hmm import Hmms
from hubbub.arrays import Ints

PRIOR_FRAMES = 300
"""Imagined frames at the usual rate, as a word or two say little about a speaker."""
RANGE = (0.5, 2.0)
WEIGHT_POWER = 1.5
WORD_PENALTY = 9.0
"""For each unit of log slowness."""


def estimate_slowness(alignment: Ints, hmms: Hmms) -> float:
    """How long its speech takes, against the time that the training speakers took for the same states."""
    speech = alignment[hmms.is_speech[alignment]]
    usual_frames = (1 / hmms.probabilities[speech[speech % 2 == 0]]).sum()
    return float(np.clip((len(speech) + PRIOR_FRAMES) / (usual_frames + PRIOR_FRAMES), *RANGE))


def weight_factor(slowness: float) -> float:
    """What the language model's weight is multiplied by."""
    return math.pow(slowness, WEIGHT_POWER)


def word_penalty(slowness: float) -> float:
    return WORD_PENALTY * math.log(slowness)
