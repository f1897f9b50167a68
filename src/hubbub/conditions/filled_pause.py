"""A synthesised filled pause: a held central vowel at the speaker's pitch, sometimes closing into a nasal."""

import numpy as np

from hubbub.arrays import Floats
from hubbub.corpus.audio import powers

_VOWEL = np.array([550.0, 1350.0, 2450.0, 3400.0])  # formants in Hz
_NASAL = np.array([260.0, 1050.0, 2250.0, 3300.0])
_BANDWIDTHS = np.array([90.0, 110.0, 160.0, 220.0])
_PITCH_RANGE = (70, 350)  # Hz


def synthesise_filled_pause(speech: Floats, rate: int, random: np.random.Generator) -> Floats:
    progress = np.linspace(0, 1, round(random.uniform(0.25, 0.7) * rate))
    usual = _pitch(speech, rate) * random.uniform(0.8, 1.0)
    wobble = np.interp(progress, np.linspace(0, 1, 12), random.normal(0, 0.01, 12))
    cycles = np.cumsum(usual * (1 - 0.1 * progress + wobble)) / rate
    source = np.fft.rfft(cycles % 1 - 0.5 + random.normal(0, 0.015, len(cycles)))
    hertz = np.fft.rfftfreq(len(cycles), 1 / rate)[:, None]
    # Higher voices have shorter tracts.
    stretch = (usual / 130) ** 0.25 * random.uniform(0.9, 1.1, len(_VOWEL))

    def spoken(formants: Floats) -> Floats:
        resonances = formants**2 / (formants**2 - hertz**2 + 1j * _BANDWIDTHS * hertz)
        return np.fft.irfft(source * resonances.prod(axis=1), len(cycles))

    closed = np.clip((progress - random.uniform(0.5, 1.5)) / 0.1, 0, 1)
    envelope = np.minimum(np.minimum(progress / 0.1, (1 - progress) / 0.25), 1)
    mixed = (1 - closed) * spoken(_VOWEL * stretch) + 0.6 * closed * spoken(_NASAL * stretch)
    return (envelope * mixed).astype(np.float32)


def _pitch(speech: Floats, rate: int) -> float:
    """The median, by autocorrelation, over the loudest stretches of 40 ms."""
    width = round(0.04 * rate)
    loudest = np.argsort(powers(speech, width))[-15:]
    if not len(loudest):
        return float(np.mean(_PITCH_RANGE))
    spectra = np.abs(np.fft.rfft(speech[loudest[:, None] * width + np.arange(width)], 2 * width))
    shortest = rate // _PITCH_RANGE[1]
    longest = rate // _PITCH_RANGE[0]
    return rate / float(np.median(np.fft.irfft(spectra)[:, shortest:longest].argmax(axis=1) + shortest))
