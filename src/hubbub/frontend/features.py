"""The frames of many utterances, in one memory-mapped matrix."""

import os
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from hubbub.arrays import Floats, Ints, bounds_of
from hubbub.workers import Workers

CONTEXT = 4
"""Frames on each side that a projection sees."""
WINDOW = 2 * CONTEXT + 1
_BATCH = 4096


@dataclass(frozen=True)
class Features:
    frames: Floats
    """[frames, dim], float32."""
    bounds: Ints
    """[utterances + 1]: where each utterance starts."""
    speakers: Ints
    """[utterances]: a number per speaker, whose utterances follow one another."""
    energy: Floats
    """[frames], in dB. NaN in digital silence."""

    @classmethod
    def load(cls, folder: Path) -> "Features":
        with np.load(folder / "index.npz") as index:
            shape = (index["bounds"][-1], int(index["dim"]))
            frames = np.memmap(folder / "frames", "f", "c", shape=shape) if shape[0] else np.empty(shape, "f")
            return cls(np.asarray(frames), index["bounds"], index["speakers"], index["energy"])

    @classmethod
    def pooled(cls, parts: Sequence["Features"]) -> "Features":
        """One after the other. No two parts share a speaker."""
        if len(parts) == 1:
            return parts[0]
        bounds = bounds_of(np.concatenate([part.lengths for part in parts]))
        frames = np.concatenate([part.frames for part in parts], out=scratch(bounds[-1], parts[0].dim))
        firsts = bounds_of([len(part.by_speaker) for part in parts])
        speakers = np.concatenate([part.speakers + n for part, n in zip(parts, firsts, strict=False)])
        return cls(frames, bounds, speakers, np.concatenate([part.energy for part in parts]))

    @property
    def dim(self) -> int:
        return int(self.frames.shape[1])

    @property
    def lengths(self) -> Ints:
        return np.diff(self.bounds)

    def __len__(self) -> int:
        return len(self.speakers)

    def __getitem__(self, utterance: int) -> Floats:
        return self.frames[self.span(utterance)]

    def span(self, utterance: int) -> slice:
        return slice(self.bounds[utterance], self.bounds[utterance + 1])

    @cached_property
    def by_speaker(self) -> list[range]:
        """Each speaker's utterances."""
        starts = [*np.flatnonzero(np.diff(self.speakers, prepend=-1)).tolist(), len(self)]
        return list(map(range, starts, starts[1:]))

    def span_of(self, utterances: range) -> slice:
        return slice(self.bounds[utterances.start], self.bounds[utterances.stop])

    def part(self, utterances: range) -> "Features":
        span = self.span_of(utterances)
        bounds = self.bounds[utterances.start : utterances.stop + 1] - span.start
        speakers = self.speakers[utterances.start : utterances.stop]
        return Features(self.frames[span], bounds, speakers, self.energy[span])

    def spread(self, utterances: range, frames: int) -> range:
        """Every so many of `utterances`, that hold about `frames` between them."""
        return utterances[:: max(round(len(self.frames[self.span_of(utterances)]) / frames), 1)]

    def project(
        self, matrix: Floats, workers: Workers, chosen: Sequence[int] | Ints | None = None
    ) -> "Features":
        """Splice and project the `chosen` utterances, or all, into a temporary file."""
        chosen = np.arange(len(self)) if chosen is None else np.asarray(chosen, np.int64)
        bounds = bounds_of(self.lengths[chosen])
        energy = np.concatenate([self.energy[:0], *(self.energy[self.span(n)] for n in chosen)])
        result = Features(scratch(bounds[-1], len(matrix)), bounds, self.speakers[chosen], energy)
        transposed = np.ascontiguousarray(matrix.T, np.float32)

        def fill(batch: range) -> None:
            for n in batch:
                windows = splice(self[chosen[n]])
                for first in range(0, len(windows), _BATCH):
                    part = slice(first, first + _BATCH)
                    np.matmul(np.ascontiguousarray(windows[part]), transposed, out=result[n][part])

        workers.each(fill, batches(bounds, 50_000))
        return result


def batches(bounds: Ints, frames: int) -> list[range]:
    """The utterances in an even number of runs of about equal length, each of about `frames` at most."""
    count = 2 * -(-bounds[-1] // (2 * frames))
    cuts = np.searchsorted(bounds, np.arange(1, count) * bounds[-1] / max(count, 1))
    starts = sorted({0, *cuts.tolist(), len(bounds) - 1})
    return list(map(range, starts, starts[1:]))


def splice(frames: Floats) -> Floats:
    """[frames, dim] → a view [frames, WINDOW × dim]. The first and last frames repeat beyond the ends."""
    count, dim = frames.shape
    if not count:
        return np.empty((0, WINDOW * dim), frames.dtype)
    padded = np.concatenate([*[frames[:1]] * CONTEXT, frames, *[frames[-1:]] * CONTEXT])
    return sliding_window_view(padded.ravel(), WINDOW * dim)[::dim]


def scratch(rows: int, columns: int) -> Floats:
    """A float32 matrix in a temporary file, which the system may page out."""
    with tempfile.TemporaryFile() as file:
        os.posix_fallocate(file.fileno(), 0, 4 * rows * columns + 1)  # A full disk shows now, not as a crash.
        return np.asarray(np.memmap(file, np.float32, "r+", shape=(rows, columns)))
