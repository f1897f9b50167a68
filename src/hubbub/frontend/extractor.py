"""The one interface of front ends: from samples to frames, with each frame's energy beside them."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from hubbub.arrays import Flags, Floats
from hubbub.frontend.features import CONTEXT, WINDOW
from hubbub.frontend.settings import Frontend
from hubbub.workers import Workers


class Frames(NamedTuple):
    values: Floats
    """[frames, dim], float32, before CMVN."""
    energy: Floats
    """[frames], in dB up to a constant. NaN in digital silence."""

    @property
    def length(self) -> int:
        return len(self.energy)

    def part(self, frames: slice) -> "Frames":
        return Frames(self.values[frames], self.energy[frames])


class FeatureExtractor(ABC):
    """Its projections say what a model may see of a window of frames. Each has WINDOW × dim columns."""

    settings: Frontend
    dim: int
    local_columns: slice = slice(None)
    """Those that describe the sound of their own frame alone, background and all."""
    is_incremental: bool = True
    """Whether a frame can be computed before the rest of its utterance has arrived."""

    @abstractmethod
    def __call__(self, samples: Floats, workers: Workers = Workers()) -> Frames:
        """A frame every 10 ms. The samples lie in [-1, 1], at the settings' rate."""

    def open(self) -> None:  # noqa: B027
        """Fetch and load whatever it needs for audio. Its projections need none of that."""

    def delta_projection(self) -> Floats:
        """The middle frame and its two derivatives, as Kaldi's `add-deltas` gives them."""
        slope = np.arange(-2, 3) / 10
        filters = [np.eye(WINDOW)[CONTEXT], np.pad(slope, 2), np.convolve(slope, slope)]
        return np.kron(filters, np.eye(self.dim))

    def lda_basis(self) -> Floats:
        """The rows among whose combinations LDA chooses."""
        return np.eye(WINDOW * self.dim)

    def columns_below(self, hertz: float) -> Flags:
        """The columns that need no sound above `hertz`."""
        return np.zeros(self.dim, bool)

    def rows_at_rate(self, projection: Floats, rate: int) -> Flags:
        """The rows of a projection that need only what audio at `rate` Hz holds."""
        lost = np.tile(~self.columns_below(rate / 2), WINDOW)
        return ~projection[:, lost].any(axis=1)
