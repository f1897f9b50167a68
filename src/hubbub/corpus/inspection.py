"""Tests of an utterance's samples. They look at a few short windows, as decoding it all would be slow."""

import zlib
from collections.abc import Iterable

import numpy as np
import soundfile

from hubbub.corpus.audio import Samples, mono_blocks, read_block
from hubbub.corpus.convert import BadAudioError

DIGITAL_SILENCE = "digital silence"
_WINDOW = 2048  # frames
_LATE = 0.85  # of the way through. Damage mostly lasts to the end, and a pause may hide it at the very end.
_MAX_FLOAT = 16  # far above full scale: the samples were meant as integers
_LOUD = 0.3  # root mean square; random bytes have 0.58
_FLAT = 0.6  # spectral flatness; white noise has 0.9, and voiced speech under 0.3
_NOISY_SHARE = 0.125


def choose_channel(file: soundfile.SoundFile, start: float, duration: float) -> int | None:
    """None for the mean of all channels. If they cancel out, as when one is inverted, the first loud one."""
    samples = np.concatenate(_windows(file, start, duration, _spread(8)), dtype=np.float64)
    if not len(samples):
        return None
    powers = samples.var(axis=0)
    unrelated = powers.mean() / file.channels  # What the mean of unrelated channels has.
    if samples.mean(axis=1).var() >= unrelated / 2:
        return None
    return int(np.argmax(powers > powers.max() / 2))


def inspect(file: soundfile.SoundFile, start: float, duration: float, channel: int | None) -> int:
    """Raise `BadAudioError` unless the samples could be speech. Returns a checksum of some of them."""

    def mono(places: Iterable[float]) -> list[Samples]:
        windows = _windows(file, start, duration, places)
        return [window.mean(axis=1) if channel is None else window[:, channel] for window in windows]

    [late] = mono([_LATE])
    if not _varies(late) and not any(map(_varies, mono_blocks(file, start, duration, channel, _WINDOW))):
        raise BadAudioError(DIGITAL_SILENCE)
    if file.subtype in ("FLOAT", "DOUBLE") and np.abs(np.concatenate(mono(_spread(32)))).max() > _MAX_FLOAT:
        raise BadAudioError("samples far outside -1 to 1")
    if _is_noise(late):
        places = _spread(32)
        noisy = places[list(map(_is_noise, mono(places)))]
        if len(noisy) >= _NOISY_SHARE * len(places):
            raise BadAudioError(f"full-scale noise: from about {start + noisy[0] * duration:.1f} s")
    return zlib.crc32(late.tobytes(), round(duration * file.samplerate) % 2**32)


def _spread(count: int) -> np.ndarray:
    return (np.arange(count) + 0.5) / count


def _windows(
    file: soundfile.SoundFile, start: float, duration: float, places: Iterable[float]
) -> list[Samples]:
    """[frames, channels] at each place, which is a share of the way through the utterance."""
    frames = round(duration * file.samplerate)
    size = min(_WINDOW, frames)
    windows = []
    for place in places:
        file.seek(round(start * file.samplerate) + int(place * (frames - size)))
        windows.append(read_block(file, size))
    return windows


def _varies(samples: Samples) -> bool:
    return len(samples) > 0 and bool(samples.min() != samples.max())


def _is_noise(samples: Samples) -> bool:
    """Loud, and white over the lower third of the band, which any codec keeps."""
    if len(samples) < _WINDOW or samples.std() < _LOUD:
        return False
    power = np.square(np.abs(np.fft.rfft(samples.reshape(8, -1)))).mean(axis=0)
    power = power[1 : len(power) // 3] + 1e-20
    return bool(np.exp(np.log(power).mean()) > _FLAT * power.mean())
