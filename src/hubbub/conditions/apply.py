"""Putting a split into a condition."""

import zlib
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import soundfile

from hubbub.arrays import Floats
from hubbub.conditions.bursts import add_bursts
from hubbub.conditions.clips import sounds_of
from hubbub.conditions.settings import Condition, Sounds
from hubbub.conditions.splices import add_splices
from hubbub.conditions.take import Take
from hubbub.corpus.audio import read_samples
from hubbub.corpus.utterance import Audio, Utterance
from hubbub.progress import progress
from hubbub.workers import Workers


def apply_condition(
    utterances: Sequence[Utterance],
    split: str,
    condition: Condition,
    sounds: Sounds,
    folder: Path,
    workers: Workers,
) -> list[Utterance]:
    """Write each utterance, changed, as a recording of its own. Its id seeds the change."""
    folder.mkdir(parents=True, exist_ok=True)

    @cache
    def clips(rate: int) -> tuple[dict[str, list[list[Floats]]], dict[str, Floats]]:
        events = {name: sounds_of(path, split, rate, steady=False) for name, path in sounds.events.items()}
        backgrounds = {
            name: _end_to_end(sounds_of(path, split, rate, steady=True))
            for name, path in sounds.backgrounds.items()
        }
        return events, backgrounds

    def change(number: int) -> Utterance:
        utterance = utterances[number]
        if not utterance.audio:
            return utterance
        rate = utterance.audio.rate
        samples, (events, backgrounds) = read_samples(utterance, rate), clips(rate)
        take = Take(utterance, samples, rate, max(float(np.mean(np.square(samples))), 1e-10))
        seed = [condition.seed, zlib.crc32(f"{split} {utterance.id}".encode())]
        if condition.events:
            take = add_splices(take, condition.events, events, np.random.default_rng([*seed, 0]))
        if condition.backgrounds:
            take = add_bursts(take, condition.backgrounds, backgrounds, np.random.default_rng([*seed, 1]))
        audio = Audio(folder / f"{number}.wav", rate, len(take.samples))
        soundfile.write(audio.path, take.samples / max(np.abs(take.samples).max(), 1), rate, "PCM_16")
        return replace(
            take.utterance, recording=utterance.id, start=0.0, duration=audio.duration, channel=0, audio=audio
        )

    for rate in {utterance.audio.rate for utterance in utterances if utterance.audio}:
        clips(rate)
    return list(progress(workers.map(change, range(len(utterances))), len(utterances), "utterances"))


def _end_to_end(clips: list[list[Floats]]) -> Floats:
    """All at one level, lest a burst that spans two clips have a silent half."""
    joined = [np.concatenate(stretches) for stretches in clips]
    return np.concatenate([clip / clip.std() for clip in joined])
