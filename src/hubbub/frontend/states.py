"""An encoder's states for the utterances of a split, on disk."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hubbub.arrays import Floats, Ints, bounds_of
from hubbub.corpus.utterance import Utterance
from hubbub.encoder import RATE
from hubbub.encoder.session import SHIFT, EncoderSession
from hubbub.files import join_files
from hubbub.frontend.extract import Playback, blocks
from hubbub.progress import progress
from hubbub.workers import Workers


class StateShard(NamedTuple):
    path: Path
    lengths: list[int]
    """Of each utterance."""
    dim: int
    seconds: float


@dataclass(frozen=True)
class EncoderStates:
    """They are read as needed and not mapped, as a job's memory would then seem to hold them all."""

    path: Path
    bounds: Ints
    """[utterances + 1]: where each utterance starts."""
    dim: int
    seconds: float
    """The processor time that they took."""

    @classmethod
    def load(cls, folder: Path) -> "EncoderStates":
        with np.load(folder / "index.npz") as index:
            return cls(folder / "states", index["bounds"], int(index["dim"]), float(index["seconds"]))

    def length(self, utterance: int) -> int:
        return int(self.bounds[utterance + 1] - self.bounds[utterance])

    def read(self, utterance: int, first: int = 0, end: int | None = None) -> Floats:
        """[states, dim], float16."""
        count = (self.length(utterance) if end is None else end) - first
        offset = 2 * self.dim * int(self.bounds[utterance] + first)
        return np.fromfile(self.path, np.float16, count * self.dim, offset=offset).reshape(count, self.dim)


def encode_shard(
    session: EncoderSession, utterances: Sequence[Utterance], playback: Playback, path: Path, workers: Workers
) -> StateShard:
    def encode(utterance: Utterance) -> list[Floats]:
        return [session(samples)[kept] for samples, kept in blocks(utterance, playback, RATE, SHIFT / RATE)]

    started = time.process_time()
    lengths = []
    with path.open("wb") as file:
        for parts in progress(workers.map(encode, utterances), len(utterances), "utterances"):
            file.writelines(part.data for part in parts)
            lengths.append(sum(map(len, parts)))
    return StateShard(path, lengths, session.dim, time.process_time() - started)


def store_states(shards: Sequence[StateShard], folder: Path) -> None:
    folder.mkdir(parents=True)
    join_files([shard.path for shard in shards], folder / "states")
    bounds = bounds_of([length for shard in shards for length in shard.lengths])
    np.savez(
        folder / "index.npz", bounds=bounds, dim=shards[0].dim, seconds=sum(shard.seconds for shard in shards)
    )
