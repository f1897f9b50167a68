"""From the tiers of TextGrids and ELAN files to utterances: which tiers hold speech, and whose it is."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path

from hubbub.corpus.entry import OVERLAP, Entry, first_subfolder, name_files, name_segments
from hubbub.corpus.metadata import tidy_name
from hubbub.corpus.praat import Intervals
from hubbub.corpus.reading import Reading
from hubbub.corpus.settings import Tier

OTHER_LAYER = re.compile(r"(?i)phon|syll|segment|note|comment|transl|gloss|tone|event|noise|background")
"""In a tier's name, it shows that the tier holds something other than the words that were said."""
_NO_NAME = re.compile(
    r"(?i)default|speaker|speech|te?xt?|words?|sentences?|phrases?|utterances?|transcript\w*|ortho\w*"
)
_TOUCHING = 0.1  # seconds by which boundaries set by hand may cross without counting as overlap


@dataclass(frozen=True)
class SpeechTier:
    intervals: Intervals
    """Those that have a label, in the audio's time."""
    participant: str = ""


@dataclass(frozen=True)
class AnnotatedRecording:
    audio: Path | None
    tiers: Mapping[str, SpeechTier]


def settings_of(name: str, reading: Reading) -> Tier | None:
    """What the `tiers` key says about a tier, if it lists it."""
    given = reading.settings.tiers
    wanted = given if isinstance(given, dict) else dict.fromkeys(given, Tier())
    fitting = [
        tier for key, tier in wanted.items() if name == tidy_name(key) or fnmatchcase(name, tidy_name(key))
    ]
    return fitting[-1] if fitting else None


def listed_tiers(path: Path, names: Sequence[str], reading: Reading) -> list[str]:
    """Those of a file's tiers that the `tiers` key lists. It is a problem if there is none."""
    listed = [name for name in names if settings_of(name, reading)]
    if names and not listed:
        reading.problems.append(f"{path}: list under `tiers` which hold speech, of: {', '.join(names)}.")
    return listed


def tier_entries(files: Mapping[Path, AnnotatedRecording], root: Path, reading: Reading) -> Iterator[Entry]:
    """An utterance for each interval of the annotation files below `root`."""
    one_name = len({name for file in files.values() for name in file.tiers}) == 1
    for path, recording in sorted(name_files(list(files), root).items()):
        folder = first_subfolder(path, root)
        entries = []
        for name, tier in files[path].tiers.items():
            given = settings_of(name, reading) or Tier()
            unnamed = folder or recording if _NO_NAME.fullmatch(name) else (one_name and folder) or name
            speaker = given.speaker or tier.participant or unnamed
            for key, value in (("{file}", recording), ("{folder}", folder), ("{tier}", name)):
                speaker = speaker.replace(key, value)
            whole = Entry(
                id="",
                origin=f"{path}, tier {name}",
                audio=files[path].audio,
                speaker=speaker,
                recording=recording,
                channel=given.channel and given.channel - 1,
            )
            entries += [
                replace(whole, start=start, end=end, text=text) for start, end, text in tier.intervals
            ]
        yield from name_segments(_mark_overlaps(entries))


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
