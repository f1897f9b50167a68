"""Isolated words cut out of continuous speech, and the false starts and afterthoughts around them."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from hubbub.arrays import Floats
from hubbub.conditions.segment import AudioSegment, faded
from hubbub.conditions.settings import Disfluencies
from hubbub.corpus.audio import read_samples
from hubbub.corpus.utterance import WORD, Mark, Utterance
from hubbub.errors import InputError

_OVERHANG = 0.015  # Seconds by which a word's last frame reaches past its end.


def cut_words(
    utterances: Sequence[Utterance], words: Collection[str], most: int, seed: int
) -> list[Utterance]:
    """An utterance for each token of the `words`, or for `most` of them."""
    tokens = [
        replace(
            u,
            id=f"{u.id}-{n:04}",
            words=(mark.label,),
            optional=(),
            start=u.start + mark.start,
            duration=min(mark.end + _OVERHANG, u.duration) - mark.start,
            marks={WORD: (Mark(mark.label, 0.0, mark.end - mark.start),)},
        )
        for u in utterances
        for n, mark in enumerate(u.marks.get(WORD, ()))
        if mark.label in words
    ]
    if not tokens:
        raise InputError("A split holds none of the words that the condition cuts out.")
    return [tokens[n] for n in np.sort(np.random.default_rng(seed).permutation(len(tokens))[:most])]


def add_disfluency(
    segment: AudioSegment, settings: Disfluencies, sources: Sequence[Utterance], random: np.random.Generator
) -> AudioSegment:
    """Speech from one of `sources`, less its pauses, right before the first word or right after the last."""
    words = segment.utterance.marks.get(WORD, ())
    if not words or not sources:
        return segment
    source = sources[int(random.integers(len(sources)))]
    length = round(random.uniform(min(settings.seconds), max(settings.seconds)) * segment.rate)
    marks = source.marks[WORD]
    parts: list[Floats] = []
    first = int(random.integers(len(marks)))
    skipped = round(random.random() * (marks[first].end - marks[first].start) * segment.rate)
    while sum(map(len, parts)) < skipped + length:
        _, start, end = marks[(first + len(parts)) % len(marks)]
        parts.append(
            read_samples(replace(source, start=source.start + start, duration=end - start), segment.rate)
        )
    extra = faded(np.concatenate(parts)[skipped : skipped + length], segment.rate)
    at = words[0].start if random.random() < 0.5 else words[-1].end + _OVERHANG
    seconds = length / segment.rate
    moved = {
        tier: tuple(
            m if m.start < at else Mark(m.label, m.start + seconds, m.end + seconds) for m in tier_marks
        )
        for tier, tier_marks in segment.utterance.marks.items()
    }
    samples = np.insert(segment.samples, min(round(at * segment.rate), len(segment.samples)), extra)
    return replace(segment, utterance=replace(segment.utterance, marks=moved), samples=samples)
