"""A folder of sound clips: which split each belongs to, and where in it the sound is."""

import logging
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from hubbub.arrays import Floats
from hubbub.corpus.audio import powers, read_samples
from hubbub.corpus.convert import BadAudioError, Converter
from hubbub.corpus.freshness import is_hidden
from hubbub.corpus.probe import open_audio
from hubbub.corpus.reading import AUDIO_SUFFIXES
from hubbub.corpus.utterance import Utterance
from hubbub.errors import InputError

log = logging.getLogger(__name__)

SHARES = {"train": 0.6, "dev": 0.2, "test": 0.2}

LONGEST_CLIP = 600.0
"""Seconds. The rest of a longer clip is not read."""
ENOUGH_SOUND = 3600.0
"""Seconds of one class in one split, after which no further clip is read."""
LONGEST_RESPONSE = 2.0  # seconds
MOST_ROOMS = 1000
_STEP = 0.01  # seconds
_RANGE = 30.0  # A clip is silent where it lies this many dB below its loudest.
_GAP = 0.15  # Seconds of silence that part two sounds.
_SHORTEST = 0.03


def clips_of(folder: Path, split: str) -> list[Path]:
    """The clips of one source stay together. Larger sources are dealt first, each to the neediest split."""
    files = _audio_files(folder)
    if len(files) < len(SHARES):
        raise InputError(
            f"{folder} holds {len(files)} audio clips. Train, dev and test each need one of their own."
        )
    dealt: dict[str, list[Path]] = {name: [] for name in SHARES}
    for source in sorted(_sources(files, folder), key=len, reverse=True):
        dealt[min(SHARES, key=lambda name: len(dealt[name]) / SHARES[name])] += source
    return dealt[split]


def _audio_files(folder: Path) -> list[Path]:
    return sorted(
        file
        for file in folder.rglob("*")
        if file.suffix.lower() in AUDIO_SUFFIXES and not any(map(is_hidden, file.relative_to(folder).parts))
    )


def _sources(files: Sequence[Path], folder: Path) -> list[list[Path]]:
    """Clips share a source if they share a subfolder, or else a name up to its first `-` or `_`."""
    for separators in ("/", "/_-"):
        groups = defaultdict(list)
        for file in files:
            name = file.relative_to(folder).as_posix()
            is_loose = separators == "/" and "/" not in name
            source = "" if is_loose else re.split(f"[{separators}]", name)[0]
            groups[source].append(file)
        if len(groups) >= len(SHARES):
            return list(groups.values())
    return [[file] for file in files]


def sounds_of(folder: Path, split: str, rate: int, *, steady: bool) -> list[list[Floats]]:
    """For each of a split's clips, its stretches of sound. A `steady` one has no noise of its own to shed."""
    clips = []
    seconds = 0.0
    for samples in _read(clips_of(folder, split), rate, LONGEST_CLIP):
        if stretches := list(_stretches(samples, rate, steady)):
            clips.append(stretches)
        if (seconds := seconds + len(samples) / rate) > ENOUGH_SOUND:
            break
    if not clips:
        raise InputError(f"None of the clips in {folder} that go to {split} holds any sound.")
    return clips


def responses_of(folder: Path, split: str, rate: int) -> list[Floats]:
    """A split's own. Of too few for all splits, test gets the first and train the second."""
    files = _audio_files(folder)
    if not files:
        raise InputError(f"{folder} holds no room response.")
    if len(files) >= len(SHARES):
        files = clips_of(folder, split)
    else:
        files = [file for file, owner in zip(files, ("test", "train"), strict=False) if owner == split]
    responses = [response for response in _read(files[:MOST_ROOMS], rate, LONGEST_RESPONSE) if response.any()]
    if not responses:
        log.warning("%s has no room response left for %s, which gets synthetic rooms", folder, split)
    return responses


def _read(paths: Sequence[Path], rate: int, longest: float) -> Iterator[Floats]:
    with tempfile.TemporaryDirectory() as converted:
        for path in paths:
            try:
                audio, file = open_audio(path, None, Converter(Path(converted)))
            except BadAudioError as error:
                log.warning("%s is left out: %s", path, error)
                continue
            file.close()
            length = min(audio.duration, longest)
            whole = Utterance(
                id=path.name, speaker="", words=(), recording="", duration=length, channel=None, audio=audio
            )
            yield read_samples(whole, rate)


def _stretches(samples: Floats, rate: int, steady: bool) -> Iterator[Floats]:
    step = round(_STEP * rate)
    power = powers(samples, step)
    if not len(power):
        return
    power = np.convolve(power, [0.25, 0.5, 0.25])[1:-1]
    halfway = 0 if steady else np.sqrt(power.max() * np.percentile(power, 20))  # in dB, from noise to peak
    loud = np.flatnonzero(power > max(power.max() * 10 ** (-_RANGE / 10), halfway))
    for run in np.split(loud, np.flatnonzero(np.diff(loud) > _GAP / _STEP) + 1):
        if len(run) >= _SHORTEST / _STEP:
            yield samples[run[0] * step : (run[-1] + 1) * step]
