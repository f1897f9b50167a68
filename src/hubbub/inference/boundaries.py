"""Moving the boundaries of an alignment to where the sound changes.

The model sees four frames to either side, so its states fit about as well a little early or late, and a word
takes in the edge of the pause beside it. The frames themselves show the change more sharply.
"""

import numpy as np

from hubbub.acoustic.hmm import Hmms
from hubbub.arrays import Flags, Floats, Ints
from hubbub.frontend.features import CONTEXT
from hubbub.jit import kernel

SPREAD = 3.0
"""Frames: the standard deviation of the prior around the model's boundary."""
NEAR = 6
"""The frames on either side of a boundary whose mean stands for that side."""
PAUSE_FRAMES = 20
"""The frames of a pause, next to a word, that give its level."""
WEIGHT = 1 / 8
"""Of the frames' evidence, as neither they nor their dimensions are independent."""


def boundary_shifts(alignment: Ints, hmms: Hmms, frames: Floats, energy: Floats) -> Floats:
    """[frames + 1]: for each phone's first frame, by how many frames that boundary moves.

    `frames` are the front end's, before any projection.
    """
    shifts = np.zeros(len(alignment) + 1)
    starts = np.flatnonzero(hmms.opens_phone[alignment])
    speech = frames[hmms.is_speech[alignment]]
    if len(speech) < 3:
        return shifts
    is_pause = hmms.phone[alignment[starts]] == 1
    bounds = np.append(starts, len(alignment))
    trimmed = _trim_at_pauses(bounds, is_pause, np.where(np.isnan(energy), np.nanmin(energy), energy))
    scaled = frames / np.maximum(np.diff(speech, axis=0).std(axis=0), 1e-6)
    prior: Floats = trimmed.astype(np.float64)
    refined = prior
    for _ in range(2):
        refined = _expected_changes(np.round(refined).astype(np.int64), prior, is_pause, scaled)
    shifts[bounds] = refined - bounds
    return shifts


@kernel
def _trim_at_pauses(bounds: Ints, is_pause: Flags, energy: Floats) -> Ints:
    """Beside a pause, a phone reaches as far as it is halfway from the pause's level to its peak, in dB."""
    trimmed = bounds.copy()
    for n in range(1, len(is_pause)):
        before = trimmed[n - 1]
        boundary = bounds[n]
        after = bounds[n + 1]
        if is_pause[n - 1] and not is_pause[n]:
            pause = energy[max(before, boundary - PAUSE_FRAMES) : boundary]
            inwards = energy[boundary:after]
            step = 1
        elif is_pause[n] and not is_pause[n - 1]:
            pause = energy[boundary : min(after, boundary + PAUSE_FRAMES)]
            inwards = energy[before:boundary][::-1]
            step = -1
        else:
            continue
        halfway = (pause.mean() + inwards.max()) / 2
        quiet = 0
        while quiet < len(inwards) - 2 and inwards[quiet] < halfway:
            quiet += 1
        trimmed[n] += step * quiet
    return trimmed


@kernel
def _expected_changes(bounds: Ints, prior: Floats, is_pause: Flags, frames: Floats) -> Floats:
    """Between two phones: the posterior mean of the point where one side's mean gives way to the other's."""
    expected = prior.copy()
    for n in range(1, len(is_pause)):
        before = bounds[n - 1]
        boundary = bounds[n]
        after = bounds[n + 1]
        if is_pause[n - 1] or is_pause[n] or not before < boundary < after:
            continue
        left = frames[max(before, boundary - NEAR) : boundary]
        right = frames[boundary : min(after, boundary + NEAR)]
        left_mean = left.sum(axis=0) / len(left)
        right_mean = right.sum(axis=0) / len(right)
        # Each phone keeps its middle, so that neighbouring boundaries cannot cross.
        first = max((before + boundary) // 2 + 1, boundary - CONTEXT)
        last = min((boundary + after) // 2, boundary + CONTEXT)
        scores = np.empty(last - first + 1)
        evidence = 0.0
        for t in range(first, last + 1):
            scores[t - first] = WEIGHT * evidence - (t - prior[n]) ** 2 / (2 * SPREAD**2)
            evidence += (((frames[t] - right_mean) ** 2).sum() - ((frames[t] - left_mean) ** 2).sum()) / 2
        weights = np.exp(scores - scores.max())
        expected[n] = (weights * np.arange(first, last + 1)).sum() / weights.sum()
    return expected
