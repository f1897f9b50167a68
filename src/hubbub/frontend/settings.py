"""Options of the front end."""

from dataclasses import field, replace
from pathlib import Path
from typing import Annotated, ClassVar, Literal

from annotated_types import Ge, Gt, Le

from hubbub.options import Count, Presets, options

FRAME_SECONDS = 0.01
Rate = Annotated[int, Ge(8000), Le(48000)]

_ETSI = {
    "rate": 8000,
    "low": 64.0,
    "window": "hamming",
    "spectrum": "magnitude",
    "energy": "log",
    "cmvn": False,
    "cmvn_over": "all",
}
_MFCC8 = _ETSI | {"window_ms": 30.0, "pre_emphasis": 0.0, "spectrum": "power", "static_energy": False}
_MFCC16 = _MFCC8 | {"rate": 16000, "high": 7000.0, "bands": 30, "cepstra": 16}
_FF16 = _MFCC16 | {"type": "ff", "bands": 18, "end_points": False, "energy": "none"}


@options
class Bottleneck:
    """The network that learns the pdfs from an encoder's states. Its last layer gives the features."""

    dim: Annotated[int, Ge(8), Le(128)] = 40
    """The features that it gives for each frame."""
    passes: Annotated[float, Gt(0), Le(100)] | None = None
    """Its epochs over the training speech. By default, more often the less there is."""


@options
class Frontend:
    """A frame of features every 10 ms. By default, mel cepstra less each speaker's mean."""

    PRESETS: ClassVar[Presets] = {"etsi": _ETSI, "mfcc8": _MFCC8, "mfcc16": _MFCC16, "ff16": _FF16}

    preset: Literal["etsi", "mfcc8", "mfcc16", "ff16"] | None = field(default=None, compare=False)
    """Other defaults for the keys below: the ETSI-style baseline, or Nadeu and Tolos's front ends of 38, 47
    and 48 dimensions."""
    type: Literal["mfcc", "fbank", "ff", "mfcc_fbank"] = "mfcc"
    """Cepstra; log filter-bank energies; those filtered along frequency by z - 1/z; or cepstra to start
    with, and LDA over both them and the filter bank."""
    rate: Rate = 16000
    """Sample rate in Hz to which all audio is converted."""
    low: Annotated[float, Ge(0)] = 20.0
    """The lower edge of the filter bank, in Hz."""
    high: Annotated[float, Ge(1000)] | None = None
    """Its upper edge. By default, half the rate."""
    bands: Annotated[int, Ge(8), Le(64)] = 23
    """Filters on the mel scale."""
    cepstra: Annotated[int, Ge(4), Le(40)] = 13
    """Cepstral coefficients, the zeroth included."""
    window: Literal["povey", "hamming", "hann", "rectangular"] = "povey"
    """The window's shape."""
    window_ms: Annotated[float, Ge(10), Le(100)] = 25.0
    """The window's length."""
    pre_emphasis: Annotated[float, Ge(0), Le(1)] = 0.97
    """The coefficient of the high-pass filter. 0 turns it off."""
    spectrum: Literal["power", "magnitude"] = "power"
    """What the filters sum."""
    energy: Literal["c0", "log", "none"] = "c0"
    """The frame's level: as the zeroth cepstrum, as its log energy, or not at all."""
    static_energy: bool = True
    """Without it, only the level's derivatives are kept."""
    end_points: bool = True
    """For `ff`: keep the first and last value, which are energies and not differences."""
    cmvn: bool = True
    """Subtract each speaker's mean."""
    unit_variance: bool = False
    """With `cmvn`, also divide by each speaker's standard deviation."""
    cmvn_over: Literal["all", "speech"] = "speech"
    """The frames that those are taken from: all, or only those within 25 dB of the loud ones."""
    encoder: Path | str | None = None
    """A pretrained Whisper or wav2vec 2.0 model: its name on Hugging Face, or its folder. Features that are
    learnt from its states join those above."""
    layers: tuple[Count, ...] = ()
    """The encoder's layers to learn from, counted from 1. By default Whisper's last, and for the others
    those at two thirds and five sixths of the way up."""
    bottleneck: Bottleneck = Bottleneck()
    """The network on top of the encoder."""

    def __post_init__(self) -> None:
        if self.type.startswith("mfcc") and self.cepstra > self.bands:
            raise ValueError(f"{self.bands} `bands` cannot give {self.cepstra} `cepstra`")
        if not self.low + 500 <= self.top <= self.rate / 2:
            raise ValueError("`high` must be at least 500 Hz above `low`, and at most half the `rate`")
        if not self.encoder and (self.layers or self.bottleneck != Bottleneck()):
            raise ValueError("`layers` and `bottleneck` need an `encoder`")

    @property
    def spectral(self) -> "Frontend":
        """Without any encoder."""
        return replace(self, encoder=None, layers=(), bottleneck=Bottleneck())

    @property
    def top(self) -> float:
        return self.high or self.rate / 2

    @property
    def frame_offset(self) -> float:
        """When the first frame starts, in seconds. It stands for the 10 ms in the middle of its window."""
        return round((self.window_ms / 1000 - FRAME_SECONDS) / 2, 3)
