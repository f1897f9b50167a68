"""HTK master label files: a quoted file name, a word on each line, and a full stop."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile
from pathlib import Path, PurePosixPath

from hubbub.corpus.entry import Entry
from hubbub.corpus.reading import AUDIO_SUFFIXES, Reading
from hubbub.corpus.sources import split_named

_FILE = re.compile(r'"(.+)\.(?:lab|rec|wrd|txt)"', re.IGNORECASE)
_ESCAPES = re.compile(r"(?:\\[0-3][0-7]{2})+")  # HTK writes each byte above 127 in octal
_BOUNDARIES = {"!enter", "!exit", "!null", "sent-start", "sent-end", "!sent_start", "!sent_end"}
_PAUSES = {"sil", "sp"}  # dropped only from timed labels, as they are words in some languages


def sources(folder: Path, reading: Reading) -> list[Path]:
    return reading.files(folder, ".mlf")


def read(source: Path, reading: Reading) -> Iterator[Entry]:
    root = reading.settings.path or source
    root = root if root.is_dir() else root.parent
    entries = []
    for origin, pattern, labels in _blocks(source, reading):
        file = PurePosixPath(pattern.replace("\\", "/").rpartition("*/")[2])
        audio = reading.audio_named(str(file), source, root) or reading.audio_named(file.name, source, root)
        text = _unescape(" ".join(_words(labels)), origin, reading)
        entries.append((file, Entry(id=file.name, origin=origin, text=text, audio=audio)))
    repeated = len({file.name for file, _ in entries}) < len(entries)
    # Folders name the speakers only if the corpus's audio lies in several, and they are not its splits.
    folders = {path.parent.name for path in reading.files(reading.settings.audio or root, *AUDIO_SUFFIXES)}
    by_folder = len({name for name in folders if not split_named(Path(name))}) > 1
    for file, entry in entries:
        speaker = entry.audio.parent.name if by_folder and isinstance(entry.audio, Path) else ""
        yield replace(entry, id=str(file) if repeated else file.name, speaker=speaker)


def _blocks(source: Path, reading: Reading) -> Iterator[tuple[str, str, list[str]]]:
    """Each utterance's place in the file, file pattern and lines."""
    lines = (item for item in reading.lines(source) if item[1] != "#!MLF!#")
    for origin, line in lines:
        if not (name := _FILE.fullmatch(line)):
            reading.problems.append(f'{origin}: expected a file name such as "*/utterance.lab".')
            return
        labels: list[str] = []
        for _, label in lines:
            if label == "." or _FILE.fullmatch(label):
                break
            labels.append(label)
        else:
            label = ""
        if label != ".":
            reading.problems.append(f"{origin}: these labels do not end with a line that holds only `.`.")
            return
        yield origin, name[1], labels


def _words(labels: list[str]) -> Iterator[str]:
    """The words of lines of the form `[start [end]] label [score] [word]`, up to a second alternative."""
    rows = []
    for label in takewhile(lambda line: line != "///", labels):
        fields = label.split()
        times = len(list(takewhile(str.isdecimal, fields[: min(2, len(fields) - 1)])))
        names = [fields[times], *(f for f in fields[times + 1 :] if not re.fullmatch(r"[-+\d.e]*\d", f))]
        rows.append((times, names) if times else (0, [label]))
    two_levels = any(len(names) > 1 for _, names in rows)  # phones, with each word beside its first
    for times, names in rows:
        word = names[-1].removeprefix('"').removesuffix('"')
        pause = word.lower() in _BOUNDARIES or (times and word.lower() in _PAUSES)
        if not pause and (len(names) > 1 or not two_levels):
            yield word


def _unescape(text: str, origin: str, reading: Reading) -> str:
    encoding = reading.settings.encoding
    try:
        text = _ESCAPES.sub(lambda m: bytes(int(n, 8) for n in m[0].split("\\")[1:]).decode(encoding), text)
    except UnicodeError:
        reading.problems.append(f"{origin}: its octal escapes are not {encoding}. Set the `encoding` key.")
    return re.sub(r"\\(.)", r"\1", text)
