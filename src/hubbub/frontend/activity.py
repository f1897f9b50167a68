"""Voice activity: which stretches of a recording are worth searching.

It goes by level alone, and errs towards speech: the search can tell a noise from a word, but it cannot bring
back what was left out.
"""

from collections.abc import Iterator

import numpy as np

from hubbub.arrays import Flags, Floats

LONG = 4000
"""Frames. A longer recording is cut at every clear pause, and a shorter one only at very long ones."""
CLEAR_PAUSE, VERY_LONG_PAUSE = 70, 300
MARGIN = 25
"""The frames of pause that stay on either side of speech, as in training utterances."""
LONGEST_SEGMENT = 6000
"""Frames. A lattice of much more would take a lot of memory."""
_LULL = 30  # Frames over which a place to cut at is quiet.
_SMOOTHING = 10  # frames
_STEP, _REACH = 100, 500  # The threshold is renewed this often, from so many frames on either side.


def is_active(energy: Floats, least: float = 2.0) -> Flags:
    """The frames at `least` so many dB above the noise around them. Digital silence is NaN."""
    found = np.zeros(len(energy), bool)
    live = ~np.isnan(energy)
    if not live.any():
        return found
    padded = np.pad(energy[live], (_SMOOTHING // 2, _SMOOTHING // 2 - 1), "edge")
    smooth = np.convolve(padded, np.ones(_SMOOTHING) / _SMOOTHING, "valid")
    thresholds = []
    for first in range(0, len(smooth), _STEP):
        near = np.sort(smooth[max(first - _REACH, 0) : first + _STEP + _REACH])
        floor, peak = near[len(near) // 20], near[-1]
        thresholds.append(floor + min(max((peak - floor) / 4, least), 9.0))
    found[live] = smooth > np.repeat(thresholds, _STEP)[: len(smooth)]
    return found


def speech_regions(energy: Floats) -> list[range]:
    """Runs of frames that hold all the speech, with the long pauses between them left out."""
    pause = CLEAR_PAUSE if len(energy) > LONG else VERY_LONG_PAUSE
    speech = np.flatnonzero(is_active(energy))
    if not len(speech):
        return []
    breaks = np.diff(speech) > pause
    starts = [0 if speech[0] < pause else speech[0] - MARGIN, *(speech[1:][breaks] - MARGIN)]
    ends = [
        *(speech[:-1][breaks] + MARGIN),
        len(energy) if len(energy) - speech[-1] < pause else speech[-1] + MARGIN,
    ]
    return list(map(range, starts, ends))


def cut_at_lulls(region: range, energy: Floats) -> Iterator[range]:
    """Cut a region at its quietest places until no part is longer than LONGEST_SEGMENT."""
    start = region.start
    while region.stop - start > LONGEST_SEGMENT:
        first = start + LONGEST_SEGMENT // 4
        candidates = np.nan_to_num(energy[first : first + LONGEST_SEGMENT // 2], nan=-1000)
        cut = first + int(np.convolve(candidates, np.ones(_LULL), "valid").argmin()) + _LULL // 2
        yield range(start, cut)
        start = cut
    yield range(start, region.stop)
