"""The samples of an utterance."""

import os
from collections.abc import Iterator

import numpy as np
import soundfile
import soxr
from numpy.typing import NDArray

from hubbub.arrays import Floats
from hubbub.corpus.utterance import Utterance
from hubbub.errors import InputError

Samples = NDArray[np.float32]
_BLOCK = 1 << 20  # frames read at a time, so that a long file's other channels are never all in memory


def read_samples(utterance: Utterance, rate: int) -> Samples:
    """Mono samples in [-1, 1] at `rate` Hz. Safe to call from many threads."""
    audio = utterance.audio
    if audio is None:
        raise ValueError(f"utterance {utterance.id} has no audio")
    try:
        with soundfile.SoundFile(os.fsencode(audio.path)) as file:
            blocks = mono_blocks(file, utterance.start, utterance.duration, utterance.channel, _BLOCK)
            if audio.rate != rate:
                blocks = _resampled(blocks, audio.rate, rate)
            samples = np.concatenate([np.empty(0, np.float32), *blocks])
    except soundfile.LibsndfileError as error:
        raise InputError(
            f"{audio.path}: the audio of {utterance.id} is damaged or gone ({error.error_string}) "
            "Replace the file, or remove the utterance."
        ) from None
    return np.clip(samples, -1, 1, out=samples)


def powers(samples: Floats, width: int) -> Floats:
    """The mean power of each whole stretch of `width` samples."""
    return np.square(samples[: len(samples) // width * width]).reshape(-1, width).mean(axis=1)


def estimate_snr(utterance: Utterance) -> float:
    """In dB: the loud stretches of 20 ms, taken for speech, over the quiet ones, taken for noise."""
    rate = utterance.audio.rate if utterance.audio else 0
    noise, speech = (
        np.percentile(np.append(powers(read_samples(utterance, rate), rate // 50), 0), [10, 90]) + 1e-10
    )
    return float(10 * np.log10(speech / noise))


def mono_blocks(
    file: soundfile.SoundFile, start: float, duration: float, channel: int | None, size: int
) -> Iterator[Samples]:
    """One channel, or the mean of all, over a stretch given in seconds, `size` frames at a time."""
    first = min(round(start * file.samplerate), file.frames)
    if first != file.tell():
        file.seek(first)
    frames = round(duration * file.samplerate)
    for offset in range(0, frames, size):
        block = read_block(file, min(size, frames - offset))
        yield block.mean(axis=1) if channel is None else np.ascontiguousarray(block[:, channel])


def read_block(file: soundfile.SoundFile, frames: int) -> Samples:
    """The next [frames, channels], all finite."""
    block: Samples = file.read(frames, dtype="float32", always_2d=True)
    if file.subtype in ("FLOAT", "DOUBLE"):
        np.nan_to_num(block, copy=False, posinf=1, neginf=-1)
    return block


def _resampled(blocks: Iterator[Samples], source: int, target: int) -> Iterator[Samples]:
    stream = soxr.ResampleStream(source, target, 1, dtype="float32")
    yield from map(stream.resample_chunk, blocks)
    yield stream.resample_chunk(np.empty(0, np.float32), last=True)
