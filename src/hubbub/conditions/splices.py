"""Events spliced in between words."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from hubbub.arrays import Floats
from hubbub.conditions.filled_pause import synthesise_filled_pause
from hubbub.conditions.segment import AudioSegment
from hubbub.conditions.settings import Splices
from hubbub.corpus.audio import powers
from hubbub.corpus.utterance import EVENT, WORD, Mark
from hubbub.events.tags import FILLED_PAUSE, split_at_words, tag_for

LONGEST_EVENT = 1.5
"""Seconds. A longer sound is cut off."""
_NOISE_SECONDS = 0.1
_MARGIN = 0.1  # Seconds from the first or last word to an event outside it.


def add_splices(
    segment: AudioSegment,
    settings: Splices,
    sounds: Mapping[str, Sequence[Sequence[Floats]]],
    random: np.random.Generator,
) -> AudioSegment:
    """`sounds` has each class's clips, and each clip's stretches of sound. Needs the words' marks."""
    words = segment.utterance.marks.get(WORD, ())
    classes = list(dict.fromkeys([*sounds, *[FILLED_PAUSE] * settings.filled_pauses]))
    cuts = _boundaries(words, len(segment.samples) / segment.rate)
    count = int((words[-1].end - words[0].start) / settings.every + random.random()) if words else 0
    gaps = random.permutation(len(cuts))
    chosen = {int(gap): classes[random.integers(len(classes))] for gap in sorted(gaps[:count])}
    pieces = []
    events = []
    shifts = np.zeros(len(cuts) + 1)
    taken = 0
    for gap, name in chosen.items():
        if name in sounds:
            clip = sounds[name][int(random.integers(len(sounds[name])))]
            energies = np.array([np.square(stretch).sum() for stretch in clip], float)
            drawn = random.choice(len(clip), p=energies / energies.sum())  # Scraps are seldom drawn.
            sound = clip[drawn][: round(LONGEST_EVENT * segment.rate)]
        else:
            sound = synthesise_filled_pause(segment.samples, segment.rate, random)
        cut = round(cuts[gap] * segment.rate)
        seconds = len(sound) / segment.rate
        level = random.uniform(min(settings.below), max(settings.below))
        event = segment.mixed(_noise_floor(segment, len(sound)), [(sound, 0.0, level)])
        pieces += [segment.samples[taken:cut], event]
        start = cut / segment.rate + shifts[gap]
        events.append(Mark(name, start, start + seconds))
        shifts[gap:] += seconds
        taken = cut
    # Drawn last, so that conditions that differ only in their tags have the same audio.
    false = int(len(chosen) * settings.false_marks / (1 - settings.false_marks) + random.random())
    chosen |= {int(gap): classes[random.integers(len(classes))] for gap in gaps[count : count + false]}
    spoken, tags = split_at_words(segment.utterance.words)
    for gap, name in chosen.items():
        tags[gap].append(tag_for(settings.coarse if name in settings.coarse else (name,)))
    tokens = list(tags[0])
    for word, following in zip(spoken, tags[1:], strict=True):
        tokens += [word, *following]
    moved = tuple(
        Mark(w.label, w.start + shift, w.end + shift) for w, shift in zip(words, shifts, strict=False)
    )
    utterance = replace(segment.utterance, words=tuple(tokens), marks={WORD: moved, EVENT: tuple(events)})
    return replace(segment, utterance=utterance, samples=np.concatenate([*pieces, segment.samples[taken:]]))


def _boundaries(words: Sequence[Mark], duration: float) -> list[float]:
    """Before each word, and after the last. In a pause, its middle."""
    if not words:
        return []
    between = [(before.end + after.start) / 2 for before, after in pairwise(words)]
    return [max(words[0].start - _MARGIN, 0), *between, min(words[-1].end + _MARGIN, duration)]


def _noise_floor(segment: AudioSegment, length: int) -> Floats:
    """The utterance's quietest stretch, played back and forth."""
    width = min(round(_NOISE_SECONDS * segment.rate), len(segment.samples))
    first = int(powers(segment.samples, width).argmin()) * width
    quiet = segment.samples[first : first + width]
    return np.resize(np.concatenate([quiet, quiet[::-1]]), length)
