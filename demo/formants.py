"""A source-filter speech synthesiser: pulses and noise, shaped by moving resonances."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

type Floats = NDArray[np.float64]

RATE = 16_000  # Hz
HOP = 80  # samples: the vocal tract moves every 5 ms
FRAME_MS = 1000 * HOP / RATE
FFT = 512  # samples: a frame of two hops, and room for the resonances to ring
BINS = np.fft.rfftfreq(FFT, 1 / RATE)


@dataclass(frozen=True)
class Gesture:
    """A target that the articulators move towards. Frequencies are in Hz, for a tract of 17.5 cm."""

    ms: float
    formants: tuple[float, float, float]
    voicing: float = 0
    aspiration: float = 0
    friction: float = 0
    hiss: float = 4000
    """Where the friction is strongest."""
    nasality: float = 0


@dataclass(frozen=True)
class Voice:
    """What sets one speaker apart."""

    tract: float
    """Length of the vocal tract in cm."""
    pitch: float
    """In Hz."""
    tempo: float
    breathiness: float
    tilt: float
    """The frequency in Hz above which the voice source falls off."""
    accent: Floats
    """A 3 × 3 matrix that moves each formant according to how far all three are from `NEUTRAL`."""
    sloppiness: float
    """How far each gesture misses its target, as a share of the frequency."""
    snr: float
    """Of the room, in dB."""


NEUTRAL = (500, 1500, 2500)
LIPS, TEETH, RIDGE = (250, 900, 2200), (280, 1400, 2600), (260, 1700, 2650)
PALATE, VELUM = (270, 1950, 2550), (270, 1900, 2250)
VOWELS = {
    "IY": (120, (290, 2250, 2950)),
    "IH": (90, (410, 1950, 2550)),
    "EH": (100, (550, 1780, 2500)),
    "AE": (140, (690, 1680, 2430)),
    "AA": (140, (730, 1130, 2480)),
    "AO": (140, (590, 880, 2450)),
    "UH": (90, (450, 1080, 2300)),
    "UW": (120, (320, 950, 2250)),
    "AH": (70, (610, 1250, 2450)),
    "ER": (130, (470, 1330, 1680)),
}
DIPHTHONGS = {"EY": "EH IY", "AY": "AA IY", "OY": "AO IY", "AW": "AA UW", "OW": "AO UW"}
GLIDES = {"L": (350, 1050, 2800), "R": (350, 1100, 1450), "W": (300, 650, 2200), "Y": (260, 2150, 3000)}
NASALS = {"M": LIPS, "N": RIDGE, "NG": VELUM}
# A voiceless and a voiced consonant, their place, and the level and frequency of their noise.
FRICATIVES = [("F", "V", LIPS, 0.07, 3500), ("TH", "DH", TEETH, 0.06, 5000)]
FRICATIVES += [("S", "Z", RIDGE, 0.35, 5500), ("SH", "ZH", PALATE, 0.4, 2900)]
STOPS = [("P", "B", LIPS, 0.2, 900), ("T", "D", RIDGE, 0.3, 4200), ("K", "G", VELUM, 0.3, 2000)]


def _phones() -> dict[str, list[Gesture]]:
    phones = {name: [Gesture(ms, formants, voicing=1)] for name, (ms, formants) in VOWELS.items()}
    for name, vowels in DIPHTHONGS.items():
        phones[name] = [replace(phones[vowel][0], ms=80) for vowel in vowels.split()]
    phones |= {name: [Gesture(65, formants, voicing=0.6)] for name, formants in GLIDES.items()}
    phones |= {name: [Gesture(70, place, voicing=0.6, nasality=1)] for name, place in NASALS.items()}
    for voiceless, voiced, place, level, hiss in FRICATIVES:
        phones[voiceless] = [Gesture(100, place, friction=level, hiss=hiss)]
        phones[voiced] = [Gesture(65, place, voicing=0.3, friction=level / 2, hiss=hiss)]
    for voiceless, voiced, place, level, hiss in STOPS:
        closure = Gesture(50, place, hiss=hiss)
        burst = Gesture(15, place, friction=level, hiss=hiss)
        phones[voiceless] = [closure, burst, Gesture(25, place, aspiration=0.3, hiss=hiss)]
        phones[voiced] = [replace(closure, voicing=0.15, nasality=1), replace(burst, voicing=0.4)]
    phones["CH"] = [phones["T"][0], replace(phones["SH"][0], ms=70)]
    phones["JH"] = [phones["D"][0], phones["ZH"][0]]
    phones["HH"] = [Gesture(65, NEUTRAL, aspiration=0.25)]
    return phones


PHONES = _phones()


def speak(gestures: Sequence[Gesture], voice: Voice, rng: np.random.Generator) -> Floats:
    """The waveform of the gestures, with the room's noise, peaking at half of full scale."""
    ms = np.array([g.ms for g in gestures]) * rng.lognormal(0, 0.18, len(gestures)) / voice.tempo
    frames = np.maximum(np.round(ms / FRAME_MS), 1).astype(int)

    def track(targets: Floats, glide_ms: float) -> Floats:
        """(gestures, n) targets to (n, frames, 1) tracks. Smoothing them is the coarticulation."""
        half = round(glide_ms / FRAME_MS / 2)
        window = np.hanning(2 * half + 3)[1:-1]
        held = np.pad(np.repeat(targets, frames, axis=0), ((half, half), (0, 0)), mode="edge")
        smooth: Floats = sliding_window_view(held, len(window), axis=0) @ (window / window.sum())
        return smooth.T[:, :, None]

    def missed(targets: Floats, spread: float) -> Floats:
        return targets * rng.lognormal(0, spread, targets.shape)

    size = 17.5 / voice.tract
    shapes = np.log(np.array([g.formants for g in gestures]) / NEUTRAL)
    formants = track(missed(size * np.exp(shapes @ voice.accent) * NEUTRAL, voice.sloppiness), 130)
    (hiss,) = track(missed(size * np.array([[g.hiss] for g in gestures]), 2 * voice.sloppiness), 15)
    levels = np.array([(g.voicing, g.aspiration, g.friction, g.nasality) for g in gestures], dtype=float)
    voicing, aspiration, friction, nasality = track(missed(levels, 4 * voice.sloppiness), 20)
    melody = track(missed(np.linspace([1.12], [0.88], len(gestures)), 0.1), 250).ravel()

    tract = np.ones((len(melody), len(BINS)), complex)
    for centre, width in zip([*formants, 3500 * size, 4500 * size], (80, 100, 140, 220, 300), strict=True):
        tract *= _resonance(centre, width * (1 + 2 * nasality))
    # The poles above the fifth, left out, would hold the spectrum up; the nose takes away its top.
    tract *= np.exp(np.minimum(BINS / (2650 * size), 2.1) ** 2) / (1 + nasality * BINS / 1200)
    front = np.abs(_resonance(hiss, 0.35 * hiss)) * 0.35 * BINS / hiss

    cycles = np.floor(np.cumsum(np.repeat(voice.pitch * melody, HOP)) / RATE)
    pulses = np.diff(cycles, prepend=0) * np.sqrt(RATE / voice.pitch)
    breath, turbulence, room = rng.standard_normal((3, len(pulses)))
    source = voicing * _spectra(pulses - pulses.mean()) / (1 + 1j * BINS / voice.tilt)
    source += (aspiration + voice.breathiness * voicing) * _spectra(breath) * 0.4 * BINS / (BINS + 800)
    speech = _overlap_add(source * tract + 3 * friction * front * _spectra(turbulence))

    noise = _overlap_add(_spectra(room) / np.sqrt(1 + BINS / 300))
    mixed: Floats = speech + noise * speech.std() / noise.std() * 10 ** (-voice.snr / 20)
    return 0.5 * mixed / float(np.abs(mixed).max())


def _resonance(centre: Floats | float, width: Floats) -> NDArray[np.complex128]:
    """The response of a pair of poles, 1 at 0 Hz: (frames, bins)."""
    return np.asarray(centre**2 / (centre**2 - BINS**2 + 1j * BINS * width))


def _spectra(signal: Floats) -> NDArray[np.complex128]:
    """(frames × HOP,) to (frames, bins), with windows that sum to one."""
    windows = sliding_window_view(np.pad(signal, HOP // 2), 2 * HOP)[::HOP]
    return np.fft.rfft(windows * np.hanning(2 * HOP + 1)[:-1], FFT)


def _overlap_add(spectra: NDArray[np.complex128]) -> Floats:
    # A filter without phase rings before its frame too, which the transform wraps round to the end.
    pieces = np.roll(np.fft.irfft(spectra, FFT), HOP, axis=1)
    places = HOP * np.arange(len(pieces))[:, None] + np.arange(FFT)
    return np.bincount(places.ravel(), pieces.ravel())[HOP + HOP // 2 :][: HOP * len(pieces)].astype(float)
