"""Putting a split into a condition."""

import zlib
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import soundfile

from hubbub.arrays import Floats
from hubbub.conditions.bursts import add_bursts
from hubbub.conditions.channel import add_car_noise, at_level, reverberate
from hubbub.conditions.clips import responses_of, sounds_of
from hubbub.conditions.segment import AudioSegment
from hubbub.conditions.settings import Condition, Sounds
from hubbub.conditions.splices import add_splices
from hubbub.conditions.words import add_disfluency, cut_words
from hubbub.corpus.audio import read_samples
from hubbub.corpus.selection import select
from hubbub.corpus.utterance import WORD, Audio, Utterance
from hubbub.progress import progress
from hubbub.workers import Workers


def apply_condition(
    utterances: Sequence[Utterance],
    split: str,
    condition: Condition,
    sounds: Sounds,
    folder: Path,
    workers: Workers,
    words: Collection[str] = (),
) -> list[Utterance]:
    """Write each utterance, changed, as a recording of its own. Its id seeds the change.

    `words` are those to cut out, if the condition does so.
    """
    utterances = select(utterances, getattr(condition.select, split))
    if not condition.changes_audio:
        return list(utterances)
    by_speaker = defaultdict(list)
    for utterance in (u for u in utterances if u.marks.get(WORD)):
        by_speaker[utterance.speaker].append(utterance)
    if condition.words:
        utterances = cut_words(utterances, words, condition.words.tokens, condition.seed)
    rooms = cache(lambda rate: responses_of(sounds.rooms, split, rate) if sounds.rooms else [])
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
        samples = read_samples(utterance, rate)
        events, backgrounds = clips(rate)
        power = max(float(np.mean(np.square(samples))), 1e-10)
        segment = AudioSegment(utterance, samples, rate, power)
        # Each kind of change has its own random numbers, so that adding one leaves the others as they were.
        seed = [condition.seed, zlib.crc32(f"{split} {utterance.id}".encode())]
        random = [np.random.default_rng([*seed, kind]) for kind in range(6)]
        if condition.events:
            segment = add_splices(segment, condition.events, events, random[0])
        if condition.disfluencies:
            segment = add_disfluency(
                segment, condition.disfluencies, by_speaker[utterance.speaker], random[2]
            )
        is_distant = random[3].random() < condition.distant
        if is_distant:
            segment = reverberate(segment, rooms(rate), random[3])
        if condition.backgrounds:
            segment = add_bursts(segment, condition.backgrounds, backgrounds, random[1])
        if condition.car:
            segment = add_car_noise(segment, condition.car, random[4], is_distant)
        audio = Audio(folder / f"{number}.wav", rate, len(segment.samples))
        soundfile.write(audio.path, at_level(segment.samples, condition, random[5]), rate, "PCM_16")
        return replace(
            segment.utterance,
            recording=utterance.id,
            start=0.0,
            duration=audio.duration,
            channel=0,
            audio=audio,
            file_and_channel=None,
        )

    for rate in {utterance.audio.rate for utterance in utterances if utterance.audio}:
        clips(rate)
    return list(progress(workers.map(change, range(len(utterances))), len(utterances), "utterances"))


def _end_to_end(clips: list[list[Floats]]) -> Floats:
    """All at one level, lest a burst that spans two clips have a silent half."""
    joined = [np.concatenate(stretches) for stretches in clips]
    return np.concatenate([clip / clip.std() for clip in joined])
