"""Transcripts that lie beside their audio. Text files, TextGrids and ELAN files may mix in one folder."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from hubbub.corpus.entry import Entry
from hubbub.corpus.formats import elan, folder, textgrid
from hubbub.corpus.gather import gather
from hubbub.corpus.prepare import refuse
from hubbub.corpus.reading import AUDIO_SUFFIXES, Reading, best_coding, by_stem, stem_of
from hubbub.corpus.recognise import recognise
from hubbub.corpus.settings import TIERED_FORMATS, CorpusSettings
from hubbub.corpus.sources import split_folders

GRID = textgrid.SUFFIX
SUFFIXES = (*folder.SUFFIXES, GRID)
"""Of the transcripts that are found by their audio's name alone. An ELAN file also links to its audio."""


def find_transcribed(
    paths: Sequence[Path], settings: CorpusSettings, ignoring: Path | None
) -> tuple[list[Entry], dict[Path, Path]]:
    """The utterances of audio files, ELAN files and folders, and each audio file's TextGrid.

    A folder without sidecar transcripts may be in any corpus format. `ignoring` is a folder of results.
    """
    entries: list[Entry] = []
    grids: dict[Path, Path] = {}
    sidecars_in = cache(lambda parent: by_stem(sorted(parent.glob("*")), *SUFFIXES, elan.SUFFIX))
    for path in paths:
        reading = Reading(settings, ignoring and _as_below(path, ignoring))
        files = (
            reading.files(path) if path.is_dir() else [path, *sidecars_in(path.parent).get(stem_of(path), ())]
        )
        audio = by_stem(files, *AUDIO_SUFFIXES)
        if path.suffix.lower() == elan.SUFFIX and not path.is_dir():
            entries += elan.read_files([path], path.parent, reading)
        elif audio.keys() & by_stem(files, *SUFFIXES, elan.SUFFIX).keys():
            for source in split_folders(path, reading) if path.is_dir() else [path.parent]:
                below = (
                    files if source in (path, path.parent) else [f for f in files if f.is_relative_to(source)]
                )
                entries += _read(source, below, reading)
            grids |= {
                file: grid
                for stem, (grid, *_) in by_stem(files, GRID).items()
                for file in audio.get(stem, ())
            }
        elif path.is_dir():
            keys: dict[str, Any] = recognise(path)
            tiers = tuple(settings.tiers or keys.get("tiers", ())) if keys["format"] in TIERED_FORMATS else ()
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


def _read(source: Path, files: list[Path], reading: Reading) -> Iterator[Entry]:
    """A TextGrid is taken before an ELAN file, and a text file before both unless tiers are named."""
    audio = by_stem(files, *AUDIO_SUFFIXES)
    written = set() if reading.settings.tiers else set(by_stem(files, *folder.SUFFIXES))
    gridded = (by_stem(files, GRID).keys() & audio.keys()) - written
    eafs = [paths[0] for stem, paths in by_stem(files, elan.SUFFIX).items() if stem not in gridded | written]
    listed = _Listed([file for file in files if stem_of(file) in gridded], reading)
    tiers = reading.settings.tiers or tuple(textgrid.likely_tiers(source, listed))
    listed.settings = replace(reading.settings, tiers=tiers)
    entries = [*textgrid.read(source, listed), *elan.read_files(eafs, source, reading)]
    with_words = {stem_of(entry.audio) for entry in entries if isinstance(entry.audio, Path)}
    with_words |= {stem_of(Path(entry.origin.rpartition(", tier ")[0])) for entry in entries}
    annotated = gridded | set(map(stem_of, eafs)) | with_words
    yield from folder.read(
        source, _Listed([file for file in files if stem_of(file) not in annotated], reading)
    )
    yield from entries
    for stem in sorted(annotated - with_words):
        if blank := best_coding(audio.get(stem, [])):
            cause = f"no words in its {'TextGrid' if stem in gridded else 'ELAN file'}"
            yield Entry(id=blank.stem, origin=str(blank), audio=blank, left_out=cause)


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
