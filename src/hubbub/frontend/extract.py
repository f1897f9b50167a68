"""Computing and storing the features of a split."""

import logging
import shutil
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soxr

from hubbub.arrays import Floats, bounds_of
from hubbub.corpus.audio import read_samples
from hubbub.corpus.utterance import Utterance
from hubbub.frontend.features import Features
from hubbub.frontend.settings import Frontend
from hubbub.frontend.spectra import Analyser, columns, normalised
from hubbub.progress import progress
from hubbub.workers import Workers

log = logging.getLogger(__name__)


class Playback(NamedTuple):
    """How the audio reaches the front end."""

    speed: float = 1.0
    rate: int | None = None
    """A rate that it passes through on the way."""


class Part(NamedTuple):
    """The frames of some whole speakers."""

    path: Path
    lengths: list[int]


def compute_part(
    utterances: Sequence[Utterance], settings: Frontend, playback: Playback, path: Path, workers: Workers
) -> Part:
    """`utterances` are grouped by speaker. One without audio gets no frames."""
    analyse, rate = Analyser(settings), round(settings.rate / playback.speed)

    def compute(utterance: Utterance) -> tuple[str, Floats]:
        samples = (
            read_samples(utterance, playback.rate or rate) if utterance.audio else np.empty(0, np.float32)
        )
        return utterance.speaker, analyse(
            soxr.resample(samples, playback.rate, rate) if playback.rate else samples
        )

    lengths: list[int] = []
    computed = progress(workers.map(compute, utterances), len(utterances), "utterances")
    with path.open("wb") as file:
        for _, group in groupby(computed, key=lambda pair: pair[0]):
            own = [frames for _, frames in group]
            lengths += map(len, own)
            file.write(normalised(np.concatenate(own), settings).tobytes())
    return Part(path, lengths)


def join_parts(
    utterances: Sequence[Utterance], parts: Sequence[Part], settings: Frontend, folder: Path
) -> Features:
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "frames").open("wb") as file:
        for part in parts:
            with part.path.open("rb") as source:
                shutil.copyfileobj(source, file)
    numbers: dict[str, int] = {}
    speakers = np.array([numbers.setdefault(u.speaker, len(numbers)) for u in utterances], np.int32)
    bounds = bounds_of([length for part in parts for length in part.lengths])
    np.savez(folder / "index.npz", bounds=bounds, speakers=speakers, dim=columns(settings).shape[1])
    log.info("%d frames of %d utterances by %d speakers", bounds[-1], len(utterances), len(numbers))
    return Features.load(folder)
