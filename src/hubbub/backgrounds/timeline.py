"""Timelines: a background's number for each frame, or -1 where it is unknown."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from hubbub.arrays import Ints
from hubbub.backgrounds.settings import Backgrounds
from hubbub.conditions.settings import CLEAN
from hubbub.corpus.utterance import BACKGROUND, Mark, Utterance
from hubbub.errors import InputError
from hubbub.formats.recording import rttm_name
from hubbub.frontend.settings import FRAME_SECONDS
from hubbub.text.files import read_lines


def label_names(utterances: Sequence[Utterance]) -> tuple[str, ...]:
    """The backgrounds that the utterances are labelled with, clean first."""
    found = {mark.label for utterance in utterances for mark in utterance.marks.get(BACKGROUND, ())}
    return tuple(sorted(found, key=lambda name: (name != CLEAN, name)))


def labelled_timeline(utterances: Sequence[Utterance], bounds: Ints, names: Sequence[str]) -> Ints:
    """Of the utterances end to end, which `bounds` cuts apart. A later mark overrides an earlier one."""
    timeline = np.full(bounds[-1], -1, np.int8)
    for utterance, part in zip(utterances, np.split(timeline, bounds[1:-1]), strict=True):
        for mark in utterance.marks.get(BACKGROUND, ()):
            # A frame's middle lies about one step after its start.
            first, end = (max(round(seconds / FRAME_SECONDS) - 1, 0) for seconds in (mark.start, mark.end))
            part[first:end] = names.index(mark.label) if mark.label in names else -1
    return timeline


def at_speed(utterance: Utterance, speed: float) -> Utterance:
    """With its backgrounds where they lie in a faster or slower copy."""
    marks = (
        Mark(label, start / speed, end / speed) for label, start, end in utterance.marks.get(BACKGROUND, ())
    )
    return replace(utterance, marks={BACKGROUND: tuple(marks)})


def marks_of(timeline: Ints, names: Sequence[str]) -> list[Mark]:
    """The stretches of one utterance's timeline."""
    starts = np.flatnonzero(np.diff(timeline, prepend=-2)).tolist()
    spans = zip(starts, [*starts[1:], len(timeline)], strict=False)
    return [
        Mark(names[timeline[a]], a * FRAME_SECONDS, b * FRAME_SECONDS) for a, b in spans if timeline[a] >= 0
    ]


def with_labels(
    utterances: Sequence[Utterance], settings: Backgrounds | None, encoding: str
) -> list[Utterance]:
    """With the backgrounds of any `labels` file. In a recording that it lists, the rest is clean."""
    if not (settings and settings.labels):
        return list(utterances)
    listed = _read_rttm(settings.labels, encoding)

    def label(utterance: Utterance) -> Utterance:
        if (marks := listed.get(rttm_name(utterance.recording))) is None:
            return utterance
        moved = (Mark(mark.label, mark.start - utterance.start, mark.end - utterance.start) for mark in marks)
        inside = [mark for mark in moved if mark.end > 0 and mark.start < utterance.duration]
        covered = sum(min(mark.end, utterance.duration) - max(mark.start, 0) for mark in inside)
        rest = [Mark(CLEAN, 0, utterance.duration)] if covered < utterance.duration - 0.05 else []
        return replace(utterance, marks={**utterance.marks, BACKGROUND: (*rest, *inside)})

    return list(map(label, utterances))


def _read_rttm(path: Path, encoding: str) -> dict[str, list[Mark]]:
    marks = defaultdict(list)
    for number, line in read_lines(path, encoding):
        fields = line.split()
        if fields[0].startswith(";;") or fields[0].upper() == "SPKR-INFO":
            continue
        try:
            start = float(fields[3])
            duration = float(fields[4])
            name = fields[7]
        except (IndexError, ValueError):
            start = math.nan
            duration = math.nan
            name = ""
        if not (0 <= start < math.inf and 0 <= duration < math.inf) or name == "<NA>":
            raise InputError(
                f"{path}:{number}: expected RTTM, such as "
                "`SPEAKER recording 1 0.50 2.25 <NA> <NA> music <NA> <NA>`."
            )
        marks[rttm_name(fields[1])].append(Mark(name.lower(), start, start + duration))
    return marks
