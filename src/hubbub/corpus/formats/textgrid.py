"""Praat TextGrids over long recordings: each non-empty interval of a speaker's tier is an utterance."""

import re
from collections.abc import Iterator
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

from hubbub.corpus.entry import OVERLAP, Entry, first_subfolder, name_files, name_segments
from hubbub.corpus.metadata import tidy_name
from hubbub.corpus.praat import Intervals, read_interval_tiers
from hubbub.corpus.reading import Reading
from hubbub.corpus.settings import Tier
from hubbub.corpus.sources import split_folders
from hubbub.corpus.trigraphs import expand_trigraphs
from hubbub.errors import InputError

_SUFFIX = ".textgrid"
_NO_NAME = re.compile(r"(?i)speaker|speech|text|words?|sentences?|utterances?|transcript\w*|ortho\w*")
_TOUCHING = 0.1  # seconds by which boundaries set by hand may cross without counting as overlap


def sources(folder: Path, reading: Reading) -> list[Path]:
    return [part for part in split_folders(folder, reading) if reading.files(part, _SUFFIX)]


def read(source: Path, reading: Reading) -> Iterator[Entry]:
    root = source if source.is_dir() else source.parent
    grids = {path: _speech_tiers(path, reading) for path in reading.files(source, _SUFFIX)}
    one_name = len({name for tiers in grids.values() for name in tiers}) == 1
    for path, recording in sorted(name_files(list(grids), root).items()):
        audio = reading.audio_named(path.stem, path, root)
        folder = first_subfolder(path, root)
        entries = []
        for name, (tier, intervals) in grids[path].items():
            speaker = tier.speaker or (one_name and folder) or name
            if not tier.speaker and _NO_NAME.fullmatch(name):
                speaker = folder or recording
            for key, value in (("{file}", recording), ("{folder}", folder), ("{tier}", name)):
                speaker = speaker.replace(key, value)
            whole = Entry(id="", origin=f"{path}, tier {name}", audio=audio, speaker=speaker)
            whole = replace(whole, recording=recording, channel=tier.channel and tier.channel - 1)
            for start, end, label in intervals:
                text = _text(label, f"{whole.origin}, at {start:g} s", reading)
                entries.append(replace(whole, start=start, end=end, text=text))
        yield from name_segments(_mark_overlaps(entries))


def interval_tiers(path: Path, reading: Reading) -> dict[str, Intervals]:
    """The non-empty intervals of each interval tier of a TextGrid."""
    reading.exists(path)
    tiers: dict[str, Intervals] = {}
    try:
        for name, intervals in read_interval_tiers(path, reading.settings.encoding):
            tiers.setdefault(tidy_name(name), []).extend(intervals)
    except InputError as error:
        reading.problems.append(str(error))
    return tiers


def _text(label: str, origin: str, reading: Reading) -> str:
    text = reading.settings.text
    if "\\" not in label or "\\" in text.letters or text.punctuation == "keep":  # X-SAMPA has backslashes.
        return label
    try:
        return expand_trigraphs(label)
    except KeyError as error:
        reading.problems.append(
            f"{origin}: {error.args[0]} looks like one of Praat's backslash trigraphs. In Praat, choose "
            "`Convert entire TextGrid to Unicode`, and save it."
        )
        return label


def _speech_tiers(path: Path, reading: Reading) -> dict[str, tuple[Tier, Intervals]]:
    tiers = interval_tiers(path, reading)
    given = reading.settings.tiers
    wanted = given if isinstance(given, dict) else dict.fromkeys(given, Tier())
    if not wanted and len(tiers) == 1:
        wanted = {"*": Tier()}
    chosen = {
        name: (tier, intervals)
        for pattern, tier in wanted.items()
        for name, intervals in tiers.items()
        if name == tidy_name(pattern) or fnmatchcase(name, tidy_name(pattern))
    }
    if tiers and not chosen:
        reading.problems.append(f"{path}: list under `tiers` which hold speech, of: {', '.join(tiers)}.")
    return chosen


def _mark_overlaps(entries: list[Entry]) -> list[Entry]:
    """Leave out intervals during which someone else is heard on the same channel."""
    entries = sorted(entries, key=lambda entry: entry.start)
    speaking: list[int] = []
    for index, entry in enumerate(entries):
        speaking = [other for other in speaking if (entries[other].end or 0) > entry.start + _TOUCHING]
        for other in speaking:
            if entry.channel is None or entries[other].channel in (None, entry.channel):
                for each in (index, other):
                    entries[each] = replace(entries[each], left_out=OVERLAP)
        speaking.append(index)
    return entries
