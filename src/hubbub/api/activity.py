"""Voice activity: which stretches of a recording are worth searching.

It goes by level alone, and errs towards speech: the search can tell a noise from a word, but it cannot bring
back what was left out.
"""

import numpy as np

from hubbub.arrays import Flags, Floats

LONG = 4000
"""Frames. A longer recording is cut at every clear pause, and a shorter one only at very long ones."""
CLEAR_PAUSE, VERY_LONG_PAUSE = 70, 300
MARGIN = 25
"""The frames of pause that stay on either side of speech, as in training utterances."""
_SMOOTHING = 10  # frames
_STEP, _REACH = 100, 500  # The threshold is renewed this often, from so many frames on either side.


def active(levels: Floats, least: float = 2.0) -> Flags:
    """The frames at `least` so many dB above the noise around them. A level is NaN in digital silence."""
    found = np.zeros(len(levels), bool)
    live = ~np.isnan(levels)
    if not live.any():
        return found
    padded = np.pad(levels[live], (_SMOOTHING // 2, _SMOOTHING // 2 - 1), "edge")
    smooth = np.convolve(padded, np.ones(_SMOOTHING) / _SMOOTHING, "valid")
    thresholds = []
    for first in range(0, len(smooth), _STEP):
        near = np.sort(smooth[max(first - _REACH, 0) : first + _STEP + _REACH])
        floor, peak = near[len(near) // 20], near[-1]
        thresholds.append(floor + min(max((peak - floor) / 4, least), 9.0))
    found[live] = smooth > np.repeat(thresholds, _STEP)[: len(smooth)]
    return found


def stretches(levels: Floats) -> list[range]:
    """Runs of frames that hold all the speech, with the long pauses between them left out."""
    pause = CLEAR_PAUSE if len(levels) > LONG else VERY_LONG_PAUSE
    speech = np.flatnonzero(active(levels))
    if not len(speech):
        return []
    breaks = np.diff(speech) > pause
    starts = [0 if speech[0] < pause else speech[0] - MARGIN, *(speech[1:][breaks] - MARGIN)]
    ends = [
        *(speech[:-1][breaks] + MARGIN),
        len(levels) if len(levels) - speech[-1] < pause else speech[-1] + MARGIN,
    ]
    return list(map(range, starts, ends))
