"""Praat TextGrids over long recordings: each non-empty interval of a speaker's tier is an utterance."""

import re
from collections.abc import Iterator
from pathlib import Path

from hubbub.corpus.entry import Entry
from hubbub.corpus.metadata import tidy_name
from hubbub.corpus.praat import Intervals, read_interval_tiers
from hubbub.corpus.reading import Reading
from hubbub.corpus.sources import split_folders
from hubbub.corpus.tiers import OTHER_LAYER, AnnotatedRecording, SpeechTier, listed_tiers, tier_entries
from hubbub.corpus.trigraphs import expand_trigraphs
from hubbub.errors import InputError

SUFFIX = ".textgrid"
_WORD_LEVEL = re.compile(r"\bwords?$", re.IGNORECASE)


def sources(folder: Path, reading: Reading) -> list[Path]:
    return [part for part in split_folders(folder, reading) if reading.files(part, SUFFIX)]


def read(source: Path, reading: Reading) -> Iterator[Entry]:
    root = source if source.is_dir() else source.parent
    files = {
        path: AnnotatedRecording(reading.audio_named(path.stem, path, root), _speech_tiers(path, reading))
        for path in reading.files(source, SUFFIX)
    }
    return tier_entries(files, root, reading)


def likely_tiers(folder: Path, reading: Reading) -> list[str]:
    """The tiers whose names do not mark them as another layer of annotation; none if there is no choice."""
    grids = [list(interval_tiers(path, reading)) for path in reading.files(folder, SUFFIX)]
    if all(len(names) < 2 for names in grids):
        return []
    speech = sorted({name for names in grids for name in names if not OTHER_LAYER.search(name)})
    return [name for name in speech if not _WORD_LEVEL.search(name)] or speech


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


def _speech_tiers(path: Path, reading: Reading) -> dict[str, SpeechTier]:
    tiers = interval_tiers(path, reading)
    has_no_choice = len(tiers) == 1 and not reading.settings.tiers
    return {
        name: SpeechTier(
            [
                (start, end, _text(label, f"{path}, tier {name}, at {start:g} s", reading))
                for start, end, label in tiers[name]
            ]
        )
        for name in (tiers if has_no_choice else listed_tiers(path, list(tiers), reading))
    }
