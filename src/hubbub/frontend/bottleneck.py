"""The encoder front end: spectral features, and beside them those that a network takes from the states."""

from functools import cached_property
from pathlib import Path

import numpy as np
import soxr

from hubbub.arrays import Floats
from hubbub.encoder import RATE
from hubbub.encoder.hub import CARD, stored_encoder
from hubbub.encoder.session import EncoderSession
from hubbub.frontend.extractor import FeatureExtractor, Frames
from hubbub.frontend.settings import Frontend
from hubbub.frontend.spectral import SpectralExtractor
from hubbub.network import Network
from hubbub.workers import Workers

NETWORK = "bottleneck.net"
ENCODER_FILES = (NETWORK, CARD)
"""What such a front end adds to a stored model."""
FRAMES_PER_STATE = 2


class BottleneckExtractor(FeatureExtractor):
    is_incremental = False

    def __init__(self, settings: Frontend, folder: Path) -> None:
        """`folder` holds the network, and the card of its encoder."""
        self.settings = settings
        self._folder = folder
        self._spectral = SpectralExtractor(settings)
        self._network = Network.load(folder / NETWORK)
        self.dim = self._spectral.dim + self._network.output_dim // FRAMES_PER_STATE
        self.local_columns = slice(self._spectral.dim)

    def __call__(self, samples: Floats, workers: Workers = Workers()) -> Frames:
        return self.with_states(samples, workers)[0]

    def with_states(self, samples: Floats, workers: Workers) -> tuple[Frames, Floats]:
        rate = self.settings.rate
        states = self._session(samples if rate == RATE else soxr.resample(samples, rate, RATE), workers)
        return self.joined(self._spectral(samples), states), states

    def open(self) -> None:
        self(np.zeros(0, np.float32))

    def joined(self, spectral: Frames, states: Floats) -> Frames:
        """Both are of the same audio."""
        learnt = np.zeros((spectral.length, self.dim - self._spectral.dim), np.float32)
        outputs = self._network(states).reshape(-1, learnt.shape[1])[: spectral.length]
        learnt[: len(outputs)] = outputs
        return Frames(np.hstack([spectral.values, learnt]), spectral.energy)

    @cached_property
    def _session(self) -> EncoderSession:
        return EncoderSession(stored_encoder(self._folder).graph)


def load_extractor(settings: Frontend, folder: Path | None) -> FeatureExtractor:
    """Of either kind. Only an encoder's has files."""
    return (
        BottleneckExtractor(settings, folder) if folder and settings.encoder else SpectralExtractor(settings)
    )
