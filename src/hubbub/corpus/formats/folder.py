"""Audio files, each with a .txt or .lab beside it. The first subfolder names the speaker."""

import re
from collections.abc import Iterator
from pathlib import Path

from hubbub.corpus.entry import Entry, first_subfolder, name_files
from hubbub.corpus.reading import AUDIO_SUFFIXES, Reading, best_coding, by_stem
from hubbub.corpus.sources import split_folders

SUFFIXES = (".txt", ".lab")
_TIMED = re.compile(r"\d+\s+\d{4,}\s+(\S.*)")  # TIMIT and HTK put two sample counts before the words
_DOCUMENT = re.compile(r"readme|licen[cs]e|copying|notes?|info|lexicon|speakers", re.IGNORECASE)


def sources(folder: Path, reading: Reading) -> list[Path]:
    def has_pair(part: Path) -> bool:
        files = reading.files(part)
        return bool(by_stem(files, *AUDIO_SUFFIXES).keys() & by_stem(files, *SUFFIXES).keys())

    return [part for part in split_folders(folder, reading) if has_pair(part)]


def read(source: Path, reading: Reading) -> Iterator[Entry]:
    recordings = by_stem(reading.files(source), *AUDIO_SUFFIXES)
    transcripts = by_stem(reading.files(source), *SUFFIXES)
    flat = any(not first_subfolder(paths[0], source) for paths in recordings.values())
    for key, (path, *_) in list(transcripts.items()):
        # A lone text file is a transcript whose audio is lost only if it could pass for one.
        if key not in recordings and (
            (path.parent == source and not flat) or _DOCUMENT.fullmatch(path.stem) or not _is_one_line(path)
        ):
            del transcripts[key]
    names = name_files([paths[0] for paths in (recordings | transcripts).values()], source)
    for key, (path, *_) in (recordings | transcripts).items():
        audio = best_coding(recordings.get(key, []))
        if key not in transcripts:
            yield Entry(id=names[path], origin=str(path), audio=audio, left_out="no transcript")
            continue
        text, *others = (_text(file, reading) for file in transcripts[key])
        if any(other.split() != text.split() for other in others):
            reading.problems.append(f"{path} and {transcripts[key][1].name} differ. Keep one.")
        speaker = first_subfolder(path, source)
        yield Entry(id=names[path], origin=str(path), text=text, audio=audio, speaker=speaker)


def _is_one_line(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return len(file.read(4096).strip().splitlines()) <= 1
    except OSError:
        return False


def _text(path: Path, reading: Reading) -> str:
    lines = [line for _, line in reading.lines(path)]
    timed = [match[1] for line in lines if (match := _TIMED.fullmatch(line))]
    return "\n".join(timed if lines and len(timed) == len(lines) and lines[0].split()[0] == "0" else lines)
