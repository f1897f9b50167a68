"""From utterances to the frames that a search hears, and from those frames back to times."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from hubbub.api import activity
from hubbub.arrays import Floats, Ints, bounds_of
from hubbub.corpus.audio import read_samples
from hubbub.corpus.utterance import Utterance
from hubbub.errors import InputError
from hubbub.frontend.features import Features
from hubbub.frontend.settings import FRAME_SECONDS, Frontend
from hubbub.frontend.spectra import Analyser, decibels, normalised
from hubbub.workers import Workers

TURN = 3000
"""Frames. Speakers may change within a long recording, so about so many are adapted to at a time."""
_BLOCK_SECONDS = 600  # So much audio is read at a time.

type Piece = tuple[Floats, Floats]
"""Frames, and their times."""


@dataclass(frozen=True)
class Heard:
    """Some speakers' utterances, in pieces that leave out long pauses."""

    utterances: Sequence[Utterance]
    features: Features
    """Of the pieces, normalised."""
    owners: Ints
    """[pieces]: the utterance of each."""
    clock: Floats
    """[frames]: when each starts in its recording."""
    failures: Mapping[int, str]
    """For each utterance whose audio could not be read, the cause."""

    def pieces(self, utterance: int) -> range:
        return range(*np.searchsorted(self.owners, [utterance, utterance + 1]))


class Ear:
    def __init__(self, frontend: Frontend) -> None:
        self.frontend, self.analyse = frontend, Analyser(frontend)
        self._nothing = decibels(self.analyse(np.zeros(self.analyse.width, np.float32)), frontend)[0]

    def levels(self, frames: Floats) -> Floats:
        """In dB, and NaN for digital silence."""
        levels = decibels(frames, self.frontend)
        return np.where(levels < self._nothing + 0.1, np.nan, levels)

    def times(self, frames: Ints) -> Floats:
        """A frame stands for the 10 ms in the middle of its window."""
        return frames * FRAME_SECONDS + round((self.frontend.window_ms / 1000 - FRAME_SECONDS) / 2, 3)

    def hear(self, speakers: Sequence[Sequence[Utterance]], workers: Workers) -> Heard:
        utterances = [utterance for own in speakers for utterance in own]
        failures = {}

        def read(number: int) -> list[Piece]:
            try:
                return self._pieces(utterances[number])
            except InputError:
                failures[number] = "damaged audio"
                return []

        cut = workers.map(read, range(len(utterances)))
        turns: list[list[Piece]] = []
        counts: list[int] = []
        for own in speakers:
            pieces = [next(cut) for _ in own]
            counts += map(len, pieces)
            joined = [piece for each in pieces for piece in each]
            turns += _in_turns(joined) if is_long(own[0]) else [joined] * bool(joined)
        frames = [normalised(np.concatenate([frames for frames, _ in turn]), self.frontend) for turn in turns]
        clocks = [clock for turn in turns for _, clock in turn]
        features = Features(
            np.concatenate([np.empty((0, self.analyse.dim), np.float32), *frames]),
            bounds_of(list(map(len, clocks))),
            np.repeat(np.arange(len(turns)), list(map(len, turns))),
        )
        return Heard(
            utterances,
            features,
            np.repeat(np.arange(len(counts)), counts),
            np.concatenate([[], *clocks]),
            failures,
        )

    def _pieces(self, utterance: Utterance) -> list[Piece]:
        frames = np.concatenate(list(self._blocks(utterance)))
        stretches = activity.stretches(self.levels(frames))
        if not stretches:
            return []
        kept = np.concatenate([np.arange(own.start, own.stop) for own in stretches])
        whole = Features(frames[kept], bounds_of(list(map(len, stretches))), np.zeros(len(stretches), int))
        pieces, times = whole.in_pieces()[0], utterance.start + self.times(kept)
        return [(pieces[n], times[pieces.span(n)]) for n in range(len(pieces))]

    def _blocks(self, utterance: Utterance) -> Iterator[Floats]:
        for offset in range(0, int(utterance.duration) + 1, _BLOCK_SECONDS):
            duration = min(utterance.duration - offset, _BLOCK_SECONDS + 1)
            block = replace(utterance, start=utterance.start + offset, duration=duration)
            yield self.analyse(read_samples(block, self.frontend.rate))[
                : round(_BLOCK_SECONDS / FRAME_SECONDS)
            ]


def is_long(utterance: Utterance) -> bool:
    return utterance.duration > activity.LONG * FRAME_SECONDS


def _in_turns(pieces: list[Piece]) -> list[list[Piece]]:
    """Runs of pieces of about equal length."""
    bounds = bounds_of([len(frames) for frames, _ in pieces])
    turns = (bounds[:-1] + bounds[1:]) * max(round(bounds[-1] / TURN), 1) // max(2 * bounds[-1], 1)
    return [[pieces[n] for n in own] for _, own in groupby(range(len(pieces)), key=turns.__getitem__)]
