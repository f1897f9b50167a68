"""The front end in the terms of Kaldi's `compute-mfcc-feats`."""

from dataclasses import asdict, replace
from typing import Literal

from hubbub.frontend.settings import Frontend
from hubbub.options import options

CMVN_OVER_SPEECH = "# cmvn.scp counts only speech. Delete this line if you run compute_cmvn_stats.sh."
"""A comment in an exported `mfcc.conf`, which an import heeds."""


@options
class MfccOptions:
    """Those of Kaldi's options that the front end has too, with Kaldi's names and defaults."""

    sample_frequency: int = 16000
    low_freq: float = 20.0
    high_freq: float = 0.0
    """Unless it is positive, it counts from half the rate."""
    num_mel_bins: int = 23
    num_ceps: int = 13
    window_type: Literal["povey", "hamming", "hanning", "rectangular"] = "povey"
    frame_length: float = 25.0
    preemphasis_coefficient: float = 0.97
    use_energy: bool = True

    @classmethod
    def of(cls, frontend: Frontend) -> "MfccOptions | None":
        """None if Kaldi's program cannot compute its features."""
        mfcc = cls(
            sample_frequency=frontend.rate,
            low_freq=frontend.low,
            high_freq=frontend.high or 0.0,
            num_mel_bins=frontend.bands,
            num_ceps=min(frontend.cepstra, frontend.bands),
            window_type="hanning" if frontend.window == "hann" else frontend.window,
            frame_length=frontend.window_ms,
            preemphasis_coefficient=frontend.pre_emphasis,
            use_energy=frontend.energy == "log",
        )
        later = ("energy", "static_energy", "cmvn", "unit_variance", "cmvn_over")  # These act on the cepstra.
        same = replace(mfcc.frontend(), **{name: getattr(frontend, name) for name in later}) == frontend
        return mfcc if same else None

    def frontend(self) -> Frontend:
        """With Kaldi's CMVN, which counts every frame."""
        high = self.sample_frequency / 2 + self.high_freq if self.high_freq < 0 else self.high_freq
        return Frontend(
            rate=self.sample_frequency,
            low=self.low_freq,
            high=high or None,
            bands=self.num_mel_bins,
            cepstra=self.num_ceps,
            window="hann" if self.window_type == "hanning" else self.window_type,
            window_ms=self.frame_length,
            pre_emphasis=self.preemphasis_coefficient,
            energy="log" if self.use_energy else "c0",
            cmvn_over="all",
        )

    def config(self) -> str:
        """As the lines of `mfcc.conf`."""
        values = asdict(self) | {"dither": 0}
        return "".join(f"--{name.replace('_', '-')}={value}\n".lower() for name, value in values.items())
