"""Backgrounds that come and go."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from hubbub.arrays import Floats
from hubbub.conditions.segment import AudioSegment
from hubbub.conditions.settings import CLEAN, Bursts
from hubbub.corpus.utterance import BACKGROUND, Mark


def add_bursts(
    segment: AudioSegment, settings: Bursts, sounds: Mapping[str, Floats], random: np.random.Generator
) -> AudioSegment:
    """`sounds` has each class's clips end to end, without their silences."""
    duration = len(segment.samples) / segment.rate
    names = list(sounds)
    marks = []
    added = []
    reached = 0.0
    for start, end in _spans(duration, settings, random):
        name = names[random.integers(len(names))]
        first = random.integers(len(sounds[name]))
        sound = sounds[name].take(np.arange(first, first + round((end - start) * segment.rate)), mode="wrap")
        added.append((sound, start, random.uniform(min(settings.below), max(settings.below))))
        marks += [Mark(CLEAN, reached, start), Mark(name, start, end)]
        reached = end
    timeline = tuple(mark for mark in [*marks, Mark(CLEAN, reached, duration)] if mark.end > mark.start)
    utterance = replace(segment.utterance, marks={**segment.utterance.marks, BACKGROUND: timeline})
    return replace(segment, utterance=utterance, samples=segment.mixed(segment.samples, added))


def _spans(duration: float, settings: Bursts, random: np.random.Generator) -> Sequence[tuple[float, float]]:
    """Bursts and lulls alternate from well before the utterance, so its start is like any other moment."""
    shortest, longest = sorted(settings.seconds)
    spans = []
    start = -random.uniform(4, 6) * (shortest + longest) / settings.share
    while start < duration:
        burst, lull = random.uniform(shortest, longest, 2)
        if min(start + burst, duration) - max(start, 0) > 0.01:
            spans.append((round(max(start, 0.0), 3), min(round(start + burst, 3), duration)))
        start += burst + lull * (1 - settings.share) / settings.share
    return spans
