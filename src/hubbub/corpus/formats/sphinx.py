"""CMU Sphinx: etc/NAME.fileids and etc/NAME.transcription, with audio below wav/."""

import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from hubbub.corpus.entry import Entry
from hubbub.corpus.metadata import tidy_name
from hubbub.corpus.reading import Reading

_LINE = re.compile(r"(.*)\(([^()]+)\)")
_VARIANT = re.compile(r"(?<=\S)\(\d+\)")  # the pronunciation's number in WORD(2)


def sources(folder: Path, reading: Reading) -> list[Path]:
    lists = folder / "etc" if (folder / "etc").is_dir() else folder
    return [path for path in reading.children(lists) if path.suffix.lower() == ".fileids"]


def count(source: Path, reading: Reading) -> int:
    return reading.count_lines(source.with_suffix(".transcription"))


def read(source: Path, reading: Reading) -> Iterator[Entry]:
    fileids = source.with_suffix(".fileids") if source.suffix == ".transcription" else source
    root = source.parent.parent if source.parent.name == "etc" else source.parent
    files = [PurePosixPath(tidy_name(line).replace("\\", "/")) for _, line in reading.lines(fileids)]
    unused = dict.fromkeys(files)
    by_name: dict[str, list[PurePosixPath]] = {}
    for file in reversed(unused):
        by_name.setdefault(file.name, []).append(file)
    repeated = len(by_name) < len(unused)
    for origin, line in reading.lines(source.with_suffix(".transcription")):
        if not (match := _LINE.fullmatch(line)):
            reading.problems.append(f"{origin}: expected the utterance's id in parentheses at the end.")
            continue
        file = PurePosixPath(tidy_name(match[2]))
        if file not in unused and by_name.get(file.name):
            file = by_name[file.name].pop()  # Where names repeat, Sphinx pairs the two lists by order.
        listed = unused.pop(file, True) is None
        yield Entry(
            id=str(file) if repeated else file.name,
            origin=origin,
            text=_VARIANT.sub("", match[1]),
            audio=reading.audio_named(str(file), source, root) if listed else None,
            speaker=file.parent.name,
        )
    for file in unused:
        yield Entry(id=file.name, origin=str(fileids), left_out="no transcript")
