"""Transcripts that lie beside their audio. Text files and TextGrids may mix in one folder."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from hubbub.corpus.entry import Entry
from hubbub.corpus.formats import folder, textgrid
from hubbub.corpus.gather import gather
from hubbub.corpus.prepare import refuse
from hubbub.corpus.reading import AUDIO_SUFFIXES, Reading, best_coding
from hubbub.corpus.recognise import likely_tiers, recognise
from hubbub.corpus.settings import CorpusSettings
from hubbub.corpus.sources import split_folders

TEXTS = (".txt", ".lab")
GRID = ".textgrid"
SUFFIXES = (*TEXTS, GRID)


def find_transcribed(
    paths: Sequence[Path], settings: CorpusSettings, ignoring: Path | None
) -> tuple[list[Entry], dict[Path, Path]]:
    """The utterances of audio files and folders, and the TextGrid of each audio file that has one.

    A folder without sidecar transcripts may be in any corpus format. `ignoring` is a folder of results.
    """
    entries: list[Entry] = []
    grids: dict[Path, Path] = {}
    sidecars_in = cache(lambda parent: _by_stem(sorted(parent.glob("*")), *SUFFIXES))
    for path in paths:
        reading = Reading(settings, ignoring and _as_below(path, ignoring))
        files = (
            reading.files(path) if path.is_dir() else [path, *sidecars_in(path.parent).get(_stem(path), ())]
        )
        audio = _by_stem(files, *AUDIO_SUFFIXES)
        if audio.keys() & _by_stem(files, *SUFFIXES).keys():
            for source in split_folders(path, reading) if path.is_dir() else [path.parent]:
                below = (
                    files if source in (path, path.parent) else [f for f in files if f.is_relative_to(source)]
                )
                entries += _read(source, below, reading)
            grids |= {
                file: grid
                for stem, (grid, *_) in _by_stem(files, GRID).items()
                for file in audio.get(stem, ())
            }
        elif path.is_dir():
            keys: dict[str, Any] = recognise(path)
            tiers = tuple(settings.tiers or keys.get("tiers", ())) if keys["format"] == "textgrid" else ()
            entries += read_corpus(replace(settings, format=keys["format"], path=keys["path"], tiers=tiers))
        else:
            lack = "no transcript" if path.exists() else "missing audio"
            entries.append(Entry(id=path.stem, origin=str(path), audio=path, left_out=lack))
        refuse(reading.problems, "The input")
    return entries, grids


def read_corpus(settings: CorpusSettings) -> list[Entry]:
    """The utterances of all its splits."""
    reading = Reading(settings)
    entries = [entry for _, entry in gather(reading)]
    refuse(reading.problems, "The input")
    return entries


def _read(source: Path, files: Sequence[Path], reading: Reading) -> Iterator[Entry]:
    """A text file is taken before a TextGrid, unless tiers are named."""
    audio = _by_stem(files, *AUDIO_SUFFIXES)
    gridded = _by_stem(files, GRID).keys() & audio.keys()
    gridded -= set() if reading.settings.tiers else _by_stem(files, *TEXTS).keys()
    yield from folder.read(source, _Listed([file for file in files if _stem(file) not in gridded], reading))
    listed = _Listed([file for file in files if _stem(file) in gridded], reading)
    tiers = reading.settings.tiers or tuple(likely_tiers(source, listed))
    listed.settings = replace(reading.settings, tiers=tiers)
    for entry in textgrid.read(source, listed):
        gridded.discard(_stem(entry.audio) if isinstance(entry.audio, Path) else "")
        yield entry
    for blank in filter(None, (best_coding(audio[stem]) for stem in sorted(gridded))):
        yield Entry(id=blank.stem, origin=str(blank), audio=blank, left_out="no words in its TextGrid")


def _as_below(top: Path, path: Path) -> Path | None:
    """`path`, spelt as a walk from `top` would meet it."""
    inside = top.resolve() in path.resolve().parents
    return top / path.resolve().relative_to(top.resolve()) if inside else None


class _Listed(Reading):
    """Shows a format's reader only some files."""

    def __init__(self, files: list[Path], reading: Reading) -> None:
        super().__init__(reading.settings)
        self._listed = files
        self.problems = reading.problems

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
