"""Mel-frequency cepstra, equal to those of Kaldi's `compute-mfcc-feats --use-energy=false --dither=0`."""

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view

from hubbub.arrays import Floats, Ints
from hubbub.frontend.settings import FRAME_SECONDS, Frontend

WINDOW_SECONDS = 0.025
PRE_EMPHASIS = 0.97
LOWEST_HZ = 20.0
LIFTER = 22
_FULL_SCALE = 32768.0  # Kaldi's features assume 16-bit sample values.
_BATCH = 256  # Frames at a time, which fit the processor's cache.


def mel(hertz: Floats) -> Floats:
    return 1127 * np.log1p(hertz / 700)


def mel_filters(hertz: Floats, bands: int, low: float, high: float) -> Floats:
    """Triangles that are evenly spaced on the mel scale: [frequencies] → [frequencies, bands]."""
    low, high = mel(np.array([low, high]))
    edges, width = np.linspace(low, high, bands + 2, retstep=True)
    return np.maximum(1 - np.abs(mel(hertz)[:, None] - edges[1:-1]) / width, 0)


class Mfcc:
    def __init__(self, settings: Frontend) -> None:
        self.dim = settings.cepstra
        self._shift = FRAME_SECONDS * settings.rate
        width = int(WINDOW_SECONDS * settings.rate)
        self._size = 1 << (width - 1).bit_length()
        window = np.hanning(width) ** 0.85
        hertz = np.fft.rfftfreq(self._size, 1 / settings.rate)
        filters = mel_filters(hertz, settings.bands, LOWEST_HZ, settings.rate / 2)
        # In place of dither, no band falls below what rounding to 16 bits puts into it.
        emphasis = np.abs(1 - PRE_EMPHASIS * np.exp(2j * np.pi * hertz / settings.rate)) ** 2
        floor = (window**2).sum() / 12 * emphasis @ filters
        lifter = 1 + LIFTER / 2 * np.sin(np.pi * np.arange(self.dim) / LIFTER)
        cosines = scipy.fft.dct(np.eye(settings.bands), norm="ortho")[:, : self.dim] * lifter
        self._window, self._filters, self._floor, self._cosines = (
            array.astype(np.float32)
            for array in (window * _FULL_SCALE, np.repeat(filters, 2, axis=0), floor, cosines)
        )

    def __call__(self, samples: Floats) -> Floats:
        """[samples] in [-1, 1] → [frames, dim]. Only whole windows count."""
        width = len(self._window)
        starts = (np.arange((len(samples) - width) // self._shift + 1) * self._shift).astype(np.int64)
        cepstra = np.empty((len(starts), self.dim), np.float32)
        for first in range(0, len(starts), _BATCH):
            batch = starts[first : first + _BATCH]
            energies = self._band_energies(samples[batch[0] : batch[-1] + width], batch - batch[0])
            cepstra[first : first + _BATCH] = np.log(np.maximum(energies, self._floor)) @ self._cosines
        return cepstra

    def _band_energies(self, samples: Floats, starts: Ints) -> Floats:
        width = len(self._window)
        # The window starts at zero, so pre-emphasis may run over the signal and not over each frame.
        emphasised = np.append(samples[:1], samples[1:] - np.float32(PRE_EMPHASIS) * samples[:-1])
        sums = np.append(0, np.cumsum(samples, dtype=np.float64))
        offsets = (sums[starts + width] - sums[starts]) * (1 - PRE_EMPHASIS) / width
        frames = sliding_window_view(emphasised, width)[starts]
        frames -= offsets[:, None].astype(np.float32)
        frames *= self._window
        parts = scipy.fft.rfft(frames, self._size).view(np.float32)  # real and imaginary, in turn
        return np.square(parts, out=parts) @ self._filters  # type: ignore[no-any-return]
