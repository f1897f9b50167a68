"""Computing the features of utterances, and storing those of a split."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soxr

from hubbub.arrays import Floats, Ints, bounds_of
from hubbub.corpus.audio import read_samples
from hubbub.corpus.utterance import Utterance
from hubbub.files import join_files
from hubbub.frontend.extractor import FeatureExtractor, Frames
from hubbub.frontend.features import Features
from hubbub.frontend.settings import FRAME_SECONDS
from hubbub.progress import progress
from hubbub.workers import Workers

log = logging.getLogger(__name__)

_BLOCK_SECONDS = 600
"""So much audio is read at a time."""
_MARGIN_SECONDS = 2


class Playback(NamedTuple):
    """How the audio reaches the front end."""

    speed: float = 1.0
    rate: int | None = None
    """A rate that it passes through on the way."""

    def samples(self, utterance: Utterance, rate: int) -> Floats:
        rate = round(rate / self.speed)
        if not utterance.audio:
            return np.empty(0, np.float32)
        samples: Floats = read_samples(utterance, self.rate or rate)
        return soxr.resample(samples, self.rate, rate) if self.rate else samples


class FeatureShard(NamedTuple):
    """The frames of some utterances, end to end in a file."""

    path: Path
    energies: list[Floats]
    """For each utterance."""


def blocks(
    utterance: Utterance, playback: Playback, rate: int, shift: float
) -> Iterator[tuple[Floats, slice]]:
    """Its samples, in blocks that overlap. Each comes with its own share of its frames of `shift` seconds."""
    length = round(_BLOCK_SECONDS / shift / playback.speed)
    for offset in range(0, int(utterance.duration) + 1, _BLOCK_SECONDS):
        lead = min(offset, _MARGIN_SECONDS)
        duration = lead + min(utterance.duration - offset, _BLOCK_SECONDS + _MARGIN_SECONDS)
        block = replace(utterance, start=utterance.start + offset - lead, duration=duration)
        first = round(lead / shift / playback.speed)
        yield playback.samples(block, rate), slice(first, first + length)


def extract(
    extractor: FeatureExtractor,
    utterance: Utterance,
    playback: Playback = Playback(),
    workers: Workers = Workers(),
) -> Frames:
    """An utterance without audio gets no frames."""
    parts = blocks(utterance, playback, extractor.settings.rate, FRAME_SECONDS)
    if (count := int(utterance.duration) // _BLOCK_SECONDS + 1) > 1:
        parts = progress(parts, count, "blocks of audio read")
    return concatenate([extractor(samples, workers).part(kept) for samples, kept in parts])


def concatenate(parts: Sequence[Frames]) -> Frames:
    return Frames(*map(np.concatenate, zip(*parts, strict=True)))


def features_of(utterances: Sequence[Frames], speakers: Ints) -> Features:
    values, energy = concatenate(utterances)
    return Features(values, bounds_of([each.length for each in utterances]), speakers, energy)


def write_shard(extracted: Iterable[Frames], count: int, path: Path) -> FeatureShard:
    energies = []
    with path.open("wb") as file:
        for frames in progress(extracted, count, "utterances"):
            file.write(frames.values.tobytes())
            energies.append(frames.energy)
    return FeatureShard(path, energies)


def store_features(
    utterances: Sequence[Utterance], shards: Sequence[FeatureShard], dim: int, folder: Path
) -> Features:
    """`utterances` are grouped by speaker."""
    folder.mkdir(parents=True, exist_ok=True)
    join_files([shard.path for shard in shards], folder / "frames")
    numbers: dict[str, int] = {}
    speakers = np.array([numbers.setdefault(u.speaker, len(numbers)) for u in utterances], np.int32)
    energies = [energy for shard in shards for energy in shard.energies]
    bounds = bounds_of(list(map(len, energies)))
    np.savez(folder / "index.npz", bounds=bounds, speakers=speakers, dim=dim, energy=np.concatenate(energies))
    log.info("%d frames of %d utterances by %d speakers", bounds[-1], len(utterances), len(numbers))
    return Features.load(folder)
