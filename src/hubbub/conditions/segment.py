"""An utterance's audio and labels while a condition works on them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hubbub.arrays import Floats
from hubbub.corpus.utterance import Utterance

_FADE = 0.005  # Seconds, so that no edge clicks.


@dataclass(frozen=True)
class AudioSegment:
    utterance: Utterance
    """With its words and marks as they now are."""
    samples: Floats
    rate: int
    power: float
    """Of the untouched utterance, against which all levels are set."""

    def mixed(self, base: Floats, sounds: Sequence[tuple[Floats, float, float]]) -> Floats:
        """`base` with each (sound, start in seconds, dB below the utterance) added."""
        mix = base.copy()
        for sound, start, below in sounds:
            sound = faded(sound, self.rate)
            place = mix[round(start * self.rate) :][: len(sound)]
            power = max(float(np.square(sound).sum()) / max(len(sound), 1), 1e-20)
            place += sound[: len(place)] * np.sqrt(self.power / power / 10 ** (below / 10))
        return mix


def faded(sound: Floats, rate: int) -> Floats:
    ramp = np.minimum(np.arange(1, len(sound) + 1, dtype=np.float32) / (_FADE * rate), 1)
    return sound * ramp * ramp[::-1]  # type: ignore[no-any-return]
