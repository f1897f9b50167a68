"""Computing and storing the features of a split."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from hubbub.arrays import Floats, bounds_of
from hubbub.corpus.audio import read_samples
from hubbub.corpus.utterance import Utterance
from hubbub.frontend.features import Features
from hubbub.frontend.mfcc import Mfcc
from hubbub.frontend.settings import Frontend
from hubbub.progress import progress
from hubbub.workers import Workers

log = logging.getLogger(__name__)


def extract(utterances: Sequence[Utterance], settings: Frontend, folder: Path, workers: Workers) -> Features:
    """`utterances` are grouped by speaker. One without audio gets no frames."""
    mfcc = Mfcc(settings)

    def compute(utterance: Utterance) -> Floats:
        return mfcc(read_samples(utterance, settings.rate) if utterance.audio else np.empty(0, np.float32))

    folder.mkdir(parents=True, exist_ok=True)
    lengths = []
    with (folder / "frames").open("wb") as file:
        for frames in progress(workers.map(compute, utterances), len(utterances), "utterances"):
            file.write(frames.data if len(frames) else b"")
            lengths.append(len(frames))
    numbers: dict[str, int] = {}
    speakers = np.array([numbers.setdefault(u.speaker, len(numbers)) for u in utterances], np.int32)
    np.savez(folder / "index.npz", bounds=bounds_of(lengths), speakers=speakers, dim=mfcc.dim)
    features = Features.load(folder)
    with (folder / "frames").open("r+b") as centred:
        for own in features.by_speaker:
            frames = features.frames[features.span_of(own)]
            mean = frames.sum(axis=0, dtype=np.float64) / max(len(frames), 1)
            centred.write((frames - mean.astype(np.float32)).tobytes())
    log.info("%d frames of %d utterances by %d speakers", sum(lengths), len(lengths), len(numbers))
    return Features.load(folder)
