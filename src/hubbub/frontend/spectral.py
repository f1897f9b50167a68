"""Spectral front ends. Column 0 is the frame's level, and the others are linear in its log mel energies.

The defaults equal Kaldi's `compute-mfcc-feats --use-energy=false --dither=0`.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from hubbub.arrays import Flags, Floats, Ints
from hubbub.frontend.extractor import FeatureExtractor, Frames
from hubbub.frontend.features import WINDOW
from hubbub.frontend.settings import FRAME_SECONDS, Frontend
from hubbub.workers import Workers

LIFTER = 22
_FULL_SCALE = 32768.0  # Kaldi's features assume 16-bit sample values.
_BATCH = 256  # Frames at a time, which fit the processor's cache.
_WINDOWS = {
    "povey": lambda width: np.hanning(width) ** 0.85,
    "hamming": np.hamming,
    "hann": np.hanning,
    "rectangular": np.ones,
}


def mel(hertz: Floats) -> Floats:
    return 1127 * np.log1p(hertz / 700)


def mel_filters(hertz: Floats, bands: int, low: float, high: float) -> Floats:
    """Triangles that are evenly spaced on the mel scale: [frequencies] → [frequencies, bands]."""
    low, high = mel(np.array([low, high]))
    edges, width = np.linspace(low, high, bands + 2, retstep=True)
    return np.maximum(1 - np.abs(mel(hertz)[:, None] - edges[1:-1]) / width, 0)


def cepstra(bands: int, count: int) -> Floats:
    """The liftered cosine transform: [bands, count]."""
    order = np.arange(count)
    cosines = np.cos(np.pi * (np.arange(bands)[:, None] + 0.5) * order / bands)
    scale: Floats = np.sqrt((1 + (order > 0)) / bands) * (1 + LIFTER / 2 * np.sin(np.pi * order / LIFTER))
    return cosines * scale


def frequency_filter(bands: int, *, end_points: bool) -> Floats:
    """S(k + 1) − S(k − 1), with zeros beyond the ends: [bands, bands or bands − 2]."""
    differences = np.eye(bands, k=-1) - np.eye(bands, k=1)
    return differences if end_points else differences[:, 1:-1]


def columns(settings: Frontend) -> Floats:
    """From log mel energies to a frame: [bands, dim]."""
    bands, count = settings.bands, settings.cepstra
    parts = {
        "mfcc": [cepstra(bands, count)],
        "fbank": [cepstra(bands, 1), np.eye(bands)],
        "ff": [cepstra(bands, 1), frequency_filter(bands, end_points=settings.end_points)],
        "mfcc_fbank": [cepstra(bands, count), np.eye(bands)],
    }
    return np.hstack(parts[settings.type])


class SpectralExtractor(FeatureExtractor):
    def __init__(self, settings: Frontend) -> None:
        self.settings = settings
        self._shift = FRAME_SECONDS * settings.rate
        self.width = int(settings.window_ms / 1000 * settings.rate)
        self._size = 1 << (self.width - 1).bit_length()
        window = _WINDOWS[settings.window](self.width)  # type: ignore[operator]
        hertz = np.fft.rfftfreq(self._size, 1 / settings.rate)
        filters = mel_filters(hertz, settings.bands, settings.low, settings.top)
        # In place of dither, no band falls below what rounding to 16 bits puts into it.
        emphasis = np.abs(1 - settings.pre_emphasis * np.exp(2j * np.pi * hertz / settings.rate)) ** 2
        rounding = (window**2).sum() / 12 * emphasis
        floor = np.maximum((rounding if settings.spectrum == "power" else np.sqrt(rounding)) @ filters, 1e-9)
        filters = np.repeat(filters, 1 + (settings.spectrum == "power"), axis=0)
        self._window, self._filters, self._floor, self._columns = (
            array.astype(np.float32) for array in (window * _FULL_SCALE, filters, floor, columns(settings))
        )
        self.dim = self._columns.shape[1]
        self._no_sound = self._decibels(self._frames(np.zeros(self.width, np.float32), np.zeros(1, int)))[0]

    def __call__(self, samples: Floats, workers: Workers = Workers()) -> Frames:
        """Only whole windows count."""
        starts = (np.arange((len(samples) - self.width) // self._shift + 1) * self._shift).astype(np.int64)
        frames = np.empty((len(starts), self.dim), np.float32)
        for first in range(0, len(starts), _BATCH):
            batch = starts[first : first + _BATCH]
            part = samples[batch[0] : batch[-1] + self.width]
            frames[first : first + _BATCH] = self._frames(part, batch - batch[0])
        energy = self._decibels(frames)
        return Frames(frames, np.where(energy < self._no_sound + 0.1, np.nan, energy))

    def delta_projection(self) -> Floats:
        used = np.ones((3, self.dim), bool)
        if self.settings.energy == "none":
            used[:, 0] = False
        elif not self.settings.static_energy:
            used[0, 0] = False
        if self.settings.type == "mfcc_fbank":
            used[:, self.settings.cepstra :] = False
        return super().delta_projection()[used.ravel()]

    def lda_basis(self) -> Floats:
        """All of the window or, without static energy, only the differences between its frames' levels."""
        basis = np.eye(WINDOW * self.dim)
        levels = basis[:: self.dim]
        others = np.delete(basis, np.s_[:: self.dim], axis=0)
        if self.settings.energy == "none":
            return others
        return basis if self.settings.static_energy else np.vstack([np.diff(levels, axis=0), others])

    def columns_below(self, hertz: float) -> Flags:
        settings = self.settings
        frequencies = np.linspace(hertz + 1, settings.rate, 4096)
        bands_above = mel_filters(frequencies, settings.bands, settings.low, settings.top).any(axis=0)
        return ~self._columns[bands_above].any(axis=0)

    def _decibels(self, frames: Floats) -> Floats:
        settings = self.settings
        c0 = np.sqrt(settings.bands) / (2 if settings.spectrum == "magnitude" else 1)
        return frames[:, 0] * float(10 / np.log(10) / (1 if settings.energy == "log" else c0))

    def _frames(self, samples: Floats, starts: Ints) -> Floats:
        settings = self.settings
        means = self._means(samples, starts)
        # Pre-emphasis runs over the signal, which differs from running over each frame in its first sample.
        emphasised = samples - np.float32(settings.pre_emphasis) * np.append(samples[:1], samples[:-1])
        windows = sliding_window_view(emphasised, self.width)[starts]
        windows -= (means * (1 - settings.pre_emphasis))[:, None].astype(np.float32)
        windows *= self._window
        spectra = np.fft.rfft(windows, self._size)
        # The filters sum the squares of the real and the imaginary parts, which lie side by side.
        values = np.square(spectra.view(np.float32)) if settings.spectrum == "power" else np.abs(spectra)
        frames: Floats = np.log(np.maximum(values @ self._filters, self._floor)) @ self._columns
        if settings.energy == "log":
            power = (self._means(np.square(samples), starts) - means**2) * _FULL_SCALE**2
            frames[:, 0] = np.log(np.maximum(power, 1 / 12) * self.width)
        return frames

    def _means(self, values: Floats, starts: Ints) -> Floats:
        sums = np.append(0, np.cumsum(values, dtype=np.float64))
        means: Floats = (sums[starts + self.width] - sums[starts]) / self.width
        return means
