"""Transcripts that lie beside their audio. Text files and TextGrids may mix in one folder."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from hubbub.corpus.entry import Entry
from hubbub.corpus.formats import folder, textgrid
from hubbub.corpus.reading import AUDIO_SUFFIXES, Reading, best_coding
from hubbub.corpus.recognise import likely_tiers
from hubbub.corpus.sources import split_folders

TEXTS, GRID = (".txt", ".lab"), ".textgrid"


class Siblings:
    def __init__(self) -> None:
        self._folders: dict[Path, dict[str, list[Path]]] = {}

    def of(self, audio: Path) -> list[Path]:
        """An audio file, and any transcripts of the same name. Each folder is listed once."""
        if audio.parent not in self._folders:
            self._folders[audio.parent] = _by_stem(sorted(audio.parent.glob("*")), *TEXTS, GRID)
        return [audio, *self._folders[audio.parent].get(_stem(audio), ())]


def has_transcripts(files: Sequence[Path]) -> bool:
    return bool(_by_stem(files, *AUDIO_SUFFIXES).keys() & _by_stem(files, *TEXTS, GRID).keys())


def grids(files: Sequence[Path]) -> dict[Path, Path]:
    """The TextGrid of each audio file that has one."""
    found, audio = _by_stem(files, GRID), _by_stem(files, *AUDIO_SUFFIXES)
    return {path: found[stem][0] for stem in found.keys() & audio.keys() for path in audio[stem]}


def read(path: Path, files: Sequence[Path], reading: Reading) -> Iterator[Entry]:
    """Of the `files` at or below `path`. A text file is taken before a TextGrid, unless tiers are named."""
    for source in split_folders(path, reading) if path.is_dir() else [path.parent]:
        own = (
            files
            if source in (path, path.parent)
            else [file for file in files if file.is_relative_to(source)]
        )
        audio = _by_stem(own, *AUDIO_SUFFIXES)
        gridded = _by_stem(own, GRID).keys() & audio.keys()
        gridded -= set() if reading.settings.tiers else _by_stem(own, *TEXTS).keys()
        yield from folder.read(source, _Listed([file for file in own if _stem(file) not in gridded], reading))
        listed = _Listed([file for file in own if _stem(file) in gridded], reading)
        tiers = reading.settings.tiers or tuple(likely_tiers(source, listed))
        listed.settings = replace(reading.settings, tiers=tiers)
        for entry in textgrid.read(source, listed):
            gridded.discard(_stem(entry.audio) if isinstance(entry.audio, Path) else "")
            yield entry
        for blank in filter(None, (best_coding(audio[stem]) for stem in sorted(gridded))):
            yield Entry(id=blank.stem, origin=str(blank), audio=blank, left_out="no words in its TextGrid")


class _Listed(Reading):
    """Shows a format's reader only some files."""

    def __init__(self, files: list[Path], reading: Reading) -> None:
        super().__init__(reading.settings)
        self._listed, self.problems = files, reading.problems

    def files(self, source: Path, *suffixes: str) -> list[Path]:
        return [file for file in self._listed if not suffixes or file.suffix.lower() in suffixes]


def _by_stem(files: Sequence[Path], *suffixes: str) -> dict[str, list[Path]]:
    groups = defaultdict(list)
    for file in files:
        if file.suffix.lower() in suffixes:
            groups[_stem(file)].append(file)
    return groups


def _stem(path: Path) -> str:
    return unicodedata.normalize("NFC", str(path).removesuffix(path.suffix))
