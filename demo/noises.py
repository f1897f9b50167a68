"""Synthesise the demo's clips of backgrounds and events: python demo/noises.py FOLDER."""

import argparse
from collections.abc import Callable
from pathlib import Path

import numpy as np
from formants import RATE, Floats
from synthesise import SEED, write_opus

CLIPS = 5
"""Of each class: three for train, and one each for dev and test."""
BACKGROUND_SECONDS = 5
PENTATONIC = (0, 2, 4, 7, 9, 12, 14, 16)  # semitones


def music(rng: np.random.Generator) -> Floats:
    """Three plucked voices, an octave apart, on a pentatonic scale."""
    key = 110 * 2 ** rng.uniform(0, 0.5)
    beat = rng.uniform(0.2, 0.3)
    voices = []
    for octave, beats in enumerate((4, 2, 1)):
        time = _time(beat * beats)
        envelope = np.minimum(time / 0.01, 1) * np.exp(-2 * time / time[-1])
        harmonics = np.arange(1, 7)[:, None]
        notes = [
            envelope * (np.sin(2 * np.pi * pitch * harmonics * time) / harmonics).sum(axis=0)
            for pitch in key
            * 2 ** (octave + rng.choice(PENTATONIC, int(BACKGROUND_SECONDS / time[-1]) + 1) / 12)
        ]
        voices.append(np.concatenate(notes)[: BACKGROUND_SECONDS * RATE])
    return np.asarray(np.sum(voices, axis=0))


def applause(rng: np.random.Generator) -> Floats:
    """Thirty pairs of hands, each with a pace and a pitch of its own."""
    samples = np.zeros((BACKGROUND_SECONDS + 1) * RATE)
    time = _time(0.05)
    for _ in range(30):
        clap = _band(rng, time, rng.uniform(900, 3000), 0.7) * np.exp(-time / 0.008)
        for moment in np.cumsum(rng.normal(rng.uniform(0.2, 0.35), 0.02, 30)) - rng.uniform(0, 0.1):
            if moment < BACKGROUND_SECONDS:
                samples[int(moment * RATE) :][: len(clap)] += rng.uniform(0.4, 1) * clap
    return samples[RATE // 2 : BACKGROUND_SECONDS * RATE]


def breath(rng: np.random.Generator) -> Floats:
    time = _time(rng.uniform(0.35, 0.55))
    air = _band(rng, time, rng.uniform(1400, 1800), 0.2) + 0.6 * _band(
        rng, time, rng.uniform(2600, 3200), 0.2
    )
    return np.asarray(air * np.sin(np.pi * time / time[-1]))


def cough(rng: np.random.Generator) -> Floats:
    """Two bursts from the chest, the second weaker."""
    time = _time(rng.uniform(0.16, 0.22))
    bursts = [
        level * np.exp(-3 * time / time[-1]) * _band(rng, time, rng.uniform(450, 650), 0.9)
        for level in (1, 0.6)
    ]
    return np.concatenate(bursts)


def _time(seconds: float) -> Floats:
    return np.arange(round(seconds * RATE), dtype=float) / RATE


def _band(rng: np.random.Generator, time: Floats, centre: float, octaves: float) -> Floats:
    """Noise of unit power around `centre` Hz."""
    distance = np.log2((np.fft.rfftfreq(len(time), 1 / RATE) + 1) / centre) / octaves
    noise = np.fft.irfft(np.fft.rfft(rng.standard_normal(len(time))) / (1 + distance**2), len(time))
    return np.asarray(noise / noise.std())


CLASSES: tuple[Callable[[np.random.Generator], Floats], ...] = (music, applause, breath, cough)


def synthesise(folder: Path) -> None:
    for kind, sound in enumerate(CLASSES):
        (folder / sound.__name__).mkdir(parents=True)
        for number in range(1, CLIPS + 1):
            samples = np.pad(sound(np.random.default_rng([SEED, kind, number])), RATE // 5)
            write_opus(0.5 * samples / np.abs(samples).max(), folder / sound.__name__ / f"{number}.opus")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Synthesise the demo's clips of backgrounds and events.")
    parser.add_argument("folder", type=Path, help="where to write them; must not exist yet")
    arguments = parser.parse_args()
    if arguments.folder.exists():
        parser.error(f"{arguments.folder} exists already; remove it or name another folder")
    synthesise(arguments.folder)
