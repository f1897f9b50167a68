"""Finding the same speech in two splits, whatever its files are called and however they are coded."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import batched

import numpy as np

from hubbub.arrays import Floats
from hubbub.corpus.audio import read_samples
from hubbub.corpus.screening import Screened
from hubbub.corpus.utterance import Utterance
from hubbub.errors import InputError

_PADDING = 0.3  # seconds that a codec may add
_RATE = 4000  # Hz
_EXCERPT = 4  # seconds
_FADE = 200  # samples
_BAND = slice(200 * _EXCERPT, 1000 * _EXCERPT)  # 200 to 1,000 Hz, whose waveform every codec keeps best
_SMOOTHING = 12 * _EXCERPT  # bins in 12 Hz
_ALIKE = 0.5  # correlation: copies at 16 kbit/s have over 0.6, and other utterances under 0.3
_ROWS = 1000  # compared at a time


def find_copies(items: Sequence[Screened], others: Sequence[Screened]) -> set[int]:
    """The positions of the items whose speech is also in `others`.

    Equal samples are found whatever their transcripts say. A copy at another rate or level, or through a
    lossy codec, is looked for among the utterances with the same words.
    """
    copies: set[int] = set()
    for positions, _ in _groups(items, others, _stretch):
        copies.update(positions)
    for key, compare in ((_checksum, _equal), (_words, _alike)):
        for positions, originals in _groups(items, others, key):
            if positions := [n for n in positions if n not in copies]:
                found = compare([items[n].utterance for n in positions], originals)
                copies.update(positions[n] for n in found)
    return copies


def _stretch(item: Screened) -> Hashable:
    return item.utterance.audio, item.utterance.start, item.utterance.channel


def _checksum(item: Screened) -> Hashable:
    return item.checksum


def _words(item: Screened) -> Hashable:
    return item.utterance.words


def _groups(
    items: Sequence[Screened], others: Sequence[Screened], key: Callable[[Screened], Hashable]
) -> list[tuple[list[int], list[Utterance]]]:
    """For each key that both sides have: the positions in `items`, and the utterances of `others`."""
    originals = defaultdict(list)
    for other in others:
        if other.utterance.audio:
            originals[key(other)].append(other.utterance)
    positions = defaultdict(list)
    for position, item in enumerate(items):
        if item.utterance.audio and not item.left_out and key(item) in originals:
            positions[key(item)].append(position)
    return [(positions[value], originals[value]) for value in positions]


def _equal(suspects: Sequence[Utterance], originals: Sequence[Utterance]) -> Iterator[int]:
    def digest(utterance: Utterance) -> bytes:
        assert utterance.audio
        return hashlib.sha256(_samples(utterance, utterance.audio.rate).tobytes()).digest()

    taken = set(map(digest, originals))
    return (n for n, suspect in enumerate(suspects) if digest(suspect) in taken)


def _alike(suspects: Sequence[Utterance], originals: Sequence[Utterance]) -> Iterator[int]:
    originals = [originals[n] for n in _as_long(originals, suspects)]
    known = np.array([_fine_structure(original) for original in originals])
    for rows in batched(_as_long(suspects, originals), _ROWS, strict=False):
        correlations = np.array([_fine_structure(suspects[n]) for n in rows]) @ known.T
        yield from (n for n, row in zip(rows, correlations, strict=True) if row.max() > _ALIKE)


def _as_long(utterances: Sequence[Utterance], others: Sequence[Utterance]) -> list[int]:
    """The positions of the utterances that last about as long as one of `others`."""
    lengths = np.sort([other.duration for other in others])
    durations = np.array([utterance.duration for utterance in utterances])
    within = np.searchsorted(lengths, durations + _PADDING) - np.searchsorted(lengths, durations - _PADDING)
    return [int(n) for n in np.flatnonzero(within)]


def _fine_structure(utterance: Utterance) -> Floats:
    """The ripple of the log spectrum of its middle, as a unit vector.

    A delay or a filter leaves that as it is, yet no two recordings of a sentence share it.
    """
    duration = min(utterance.duration, _EXCERPT)
    start = utterance.start + (utterance.duration - duration) / 2
    samples = _samples(replace(utterance, start=start, duration=duration), _RATE)
    ramp = np.sin(np.pi / 2 * np.minimum(np.arange(len(samples)) / _FADE, 1)) ** 2
    spectrum = np.log(np.abs(np.fft.rfft(samples * ramp * ramp[::-1], _EXCERPT * _RATE)) + 1e-9)
    ripple = (spectrum - np.convolve(spectrum, np.ones(_SMOOTHING) / _SMOOTHING, "same"))[_BAND]
    return np.asarray(ripple / max(np.linalg.norm(ripple), 1e-3), np.float32)


def _samples(utterance: Utterance, rate: int) -> Floats:
    """Damage in the middle of a file is for feature extraction to report."""
    with suppress(InputError):
        return read_samples(utterance, rate)
    return np.zeros(0, np.float32)
