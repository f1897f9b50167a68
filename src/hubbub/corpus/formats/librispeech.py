"""LibriSpeech: SPEAKER/CHAPTER/SPEAKER-CHAPTER.trans.txt, with the audio beside it."""

from collections.abc import Iterator
from pathlib import Path

from hubbub.corpus.entry import Entry
from hubbub.corpus.reading import Reading
from hubbub.corpus.sources import split_folders

_SUFFIX = ".trans.txt"


def sources(folder: Path, reading: Reading) -> list[Path]:
    return [part for part in split_folders(folder, reading) if reading.files(part, _SUFFIX)]


def read(source: Path, reading: Reading) -> Iterator[Entry]:
    for path in reading.files(source, _SUFFIX):
        speaker = path.name[: -len(_SUFFIX)].rsplit("-", 1)[0]
        for origin, line in reading.lines(path):
            name, text = [*line.split(maxsplit=1), ""][:2]
            audio = reading.audio_named(name, path, source if source.is_dir() else path.parent)
            yield Entry(id=name, origin=origin, text=text, audio=audio, speaker=speaker)
