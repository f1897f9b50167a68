"""An utterance while a condition works on it."""

from dataclasses import dataclass

import numpy as np
from lhotse.audio.mixer import AudioMixer

from hubbub.arrays import Floats
from hubbub.corpus.utterance import Utterance

_FADE = 0.005  # Seconds, so that no edge clicks.


@dataclass(frozen=True)
class Take:
    utterance: Utterance
    """With its words and marks as they now are."""
    samples: Floats
    rate: int
    power: float
    """Of the untouched utterance, against which all levels are set."""

    def mixed(self, base: Floats, sounds: list[tuple[Floats, float, float]]) -> Floats:
        """`base` with each (sound, start in seconds, dB below the utterance) added."""
        mixer = AudioMixer(base[None], self.rate, reference_energy=self.power)
        for sound, start, below in sounds:
            ramp = np.minimum(np.arange(1, len(sound) + 1, dtype=np.float32) / (_FADE * self.rate), 1)
            mixer.add_to_mix((sound * ramp * ramp[::-1])[None], snr=below, offset=start)
        return mixer.mixed_audio[0, : len(base)]  # type: ignore[no-any-return]
