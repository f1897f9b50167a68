"""From the frames of utterances to the segments that are searched, and from those back to times."""

from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple

import numpy as np

from hubbub.acoustic.marks import frames_of
from hubbub.arrays import Floats, Ints, bounds_of
from hubbub.corpus.utterance import Mark
from hubbub.frontend import activity
from hubbub.frontend.cmvn import normalise_speakers
from hubbub.frontend.features import Features
from hubbub.frontend.settings import FRAME_SECONDS, Frontend
from hubbub.transcript import Span

TURN = 3000
"""Frames. Where nobody has said who speaks in a long recording, about so many are adapted to at a time."""


class Region(NamedTuple):
    utterance: int
    frames: range
    """Counted from the utterance's start."""
    speaker: Hashable


@dataclass(frozen=True)
class Segments:
    """Some utterances, in segments that leave out their long pauses."""

    features: Features
    """Of the segments, after CMVN."""
    utterance: Ints
    """[segments]"""
    rows: Ints
    """[frames]: where each lies among the frames of the whole utterances."""
    utterance_bounds: Ints
    """[utterances + 1]: where each starts among those."""
    frame_offset: float

    def __len__(self) -> int:
        return len(self.utterance)

    @property
    def utterance_count(self) -> int:
        return len(self.utterance_bounds) - 1

    def of(self, utterance: int) -> range:
        first, end = np.searchsorted(self.utterance, [utterance, utterance + 1])
        return range(first, end)

    def is_long(self, utterance: int) -> bool:
        return bool(self.utterance_bounds[utterance + 1] - self.utterance_bounds[utterance] > activity.LONG)

    def frame_numbers(self, segment: int) -> Ints:
        """Counted from the start of its utterance."""
        return self.rows[self.features.span(segment)] - int(self.utterance_bounds[self.utterance[segment]])

    def clock(self, segment: int) -> Floats:
        """When each of its frames starts, in seconds from the start of its utterance."""
        return self.frame_numbers(segment) * FRAME_SECONDS + self.frame_offset

    def recut(self, starts: Sequence[int] | Ints, utterance: Sequence[int] | Ints) -> "Segments":
        """The same frames, in segments that begin at `starts`. One may be empty, or span a pause."""
        # An empty segment may lie at the very end of its utterance.
        lasts = np.searchsorted(self.utterance, utterance, "right") - 1
        within = np.minimum(np.searchsorted(self.features.bounds, starts, "right") - 1, lasts)
        bounds = np.array([*starts, len(self.rows)])
        features = replace(self.features, bounds=bounds, speakers=self.features.speakers[within])
        return replace(self, features=features, utterance=np.asarray(utterance, int))

    def joined(self) -> "Segments":
        """With one segment for each utterance that has speech."""
        utterances, firsts = np.unique(self.utterance, return_index=True)
        return self.recut(self.features.bounds[firsts], utterances)

    def by_utterance[T](self, results: Iterable[T]) -> list[list[T]]:
        """`results` has one for each segment."""
        grouped: list[list[T]] = [[] for _ in range(self.utterance_count)]
        for utterance, result in zip(self.utterance, results, strict=True):
            grouped[utterance].append(result)
        return grouped


def segment(raw: Features, settings: Frontend, unlabelled: Collection[int] = ()) -> Segments:
    """Find the speech, and normalise each speaker's. A long `unlabelled` utterance may hold several."""
    regions: list[Region] = []
    for n in range(len(raw)):
        energy = raw.energy[raw.span(n)]
        found = [
            part
            for region in activity.speech_regions(energy)
            for part in activity.cut_at_lulls(region, energy)
        ]
        if n in unlabelled and len(energy) > activity.LONG:
            turns = _turns(list(map(len, found)))
            regions += (Region(n, part, (n, turn)) for part, turn in zip(found, turns, strict=True))
        else:
            regions += (Region(n, part, raw.speakers[n]) for part in found)
    return segments_of(raw, regions, settings)


def segments_of(raw: Features, regions: Sequence[Region], settings: Frontend) -> Segments:
    """`regions` go utterance by utterance, and those of one speaker follow one another."""
    parts = (raw.bounds[n] + np.arange(frames.start, frames.stop) for n, frames, _ in regions)
    rows = np.concatenate([np.zeros(0, int), *parts])
    sizes = [len(list(run)) for _, run in groupby(region.speaker for region in regions)]
    speech = Features(
        raw.frames[rows],
        bounds_of([len(region.frames) for region in regions]),
        np.repeat(np.arange(len(sizes)), sizes),
        raw.energy[rows],
    )
    features = normalise_speakers(speech, settings)
    utterances = np.array([region.utterance for region in regions], int)
    return Segments(features, utterances, rows, raw.bounds, settings.frame_offset)


def _turns(lengths: list[int]) -> list[int]:
    """For each segment, the number of its run. The runs are of about equal length."""
    bounds = bounds_of(lengths)
    turns = max(round(bounds[-1] / TURN), 1)
    return list((bounds[:-1] + bounds[1:]) * turns // max(2 * bounds[-1], 1))


def timed(marks: Iterable[Mark], clock: Floats, shifts: Floats | None = None) -> list[Span]:
    """`marks` count their seconds in frames whose real times are in `clock`. `shifts` move their edges."""
    moves = np.zeros(len(clock) + 1) if shifts is None else shifts * FRAME_SECONDS
    starts = (clock + moves[:-1]).tolist()
    ends = (clock + FRAME_SECONDS + moves[1:]).tolist()
    return [Span(mark.label, starts[frames_of(mark).start], ends[frames_of(mark).stop - 1]) for mark in marks]
