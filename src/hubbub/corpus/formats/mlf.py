"""HTK master label files: a quoted file name, a label on each line, and a full stop."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path, PurePosixPath

from hubbub.corpus.entry import Entry
from hubbub.corpus.htk import unescape
from hubbub.corpus.reading import AUDIO_SUFFIXES, Reading
from hubbub.corpus.sources import split_named

_FILE = re.compile(r'"(.+)\.(?:lab|rec|wrd|txt)"', re.IGNORECASE)
_FIELD = re.compile(r"""(?:"(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+')(?!\S)|(?:\\.|\S)++""")
_QUOTED = re.compile(r"""(["'])(.*)\1""")
_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?([eE][-+]?\d+)?")
_BOUNDARIES = {"!enter", "!exit", "!null", "sent-start", "sent-end", "!sent_start", "!sent_end"}
_PAUSES = {"sil", "sp"}  # dropped only from timed labels, as they are words in some languages


@dataclass(frozen=True, slots=True)
class _Label:
    """A line of the form `[start [end]] name [score] {auxname [auxscore]}`."""

    is_timed: bool
    names: list[str]
    """One for each level that starts here, such as state, phone and word."""
    scores: list[str]

    @classmethod
    def parse(cls, line: str) -> "_Label":
        fields = _FIELD.findall(line)
        times = len(list(takewhile(_NUMBER.fullmatch, fields[: min(2, len(fields) - 1)])))
        names: list[str] = []
        scores: list[str] = []
        after_name = False
        for field in fields[times:]:
            after_name = not (after_name and _NUMBER.fullmatch(field))
            (names if after_name else scores).append(field)
        return cls(times > 0, names, scores)


def sources(folder: Path, reading: Reading) -> list[Path]:
    return reading.files(folder, ".mlf")


def count(source: Path, reading: Reading) -> int:
    return sum(line == "." for _, line in reading.lines(source))


def read(source: Path, reading: Reading) -> Iterator[Entry]:
    root = reading.settings.path or source
    root = root if root.is_dir() else root.parent
    blocks = [(origin, pattern, _labels(lines)) for origin, pattern, lines in _blocks(source, reading)]
    # HTK itself gives scores with decimals. Without any such, a whole number among words is one of them.
    every_label = [label for _, _, labels in blocks for label in labels]
    has_levels = any(len(label.names) > 1 for label in every_label)
    numerals = has_levels and all(score.isdecimal() for label in every_label for score in label.scores)
    entries = []
    for origin, pattern, labels in blocks:
        file = PurePosixPath(pattern.replace("\\", "/").rpartition("*/")[2])
        audio = reading.audio_named(str(file), source, root) or reading.audio_named(file.name, source, root)
        text = _unescape(" ".join(_words(labels, numerals)), origin, reading)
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


def _labels(lines: list[str]) -> list[_Label]:
    """Those of the first alternative."""
    labels = [_Label.parse(line) for line in takewhile(lambda line: line != "///", lines)]
    match labels:
        case [_Label(is_timed=False, names=[_, _, *_])]:  # Some scripts write a whole sentence on one line.
            return [_Label.parse(word) for word in _FIELD.findall(lines[0])]
    return labels


def _words(labels: list[_Label], numerals: bool) -> Iterator[str]:
    """The names of the highest level. With `numerals`, what stands in a score's place is a name too."""
    rows = [label.names + label.scores * numerals for label in labels]
    levels = max(map(len, rows), default=0)
    for label, names in zip(labels, rows, strict=True):
        word = quoted[2] if (quoted := _QUOTED.fullmatch(names[-1])) else names[-1]
        is_pause = word.lower() in _BOUNDARIES or (label.is_timed and word.lower() in _PAUSES)
        if len(names) == levels and not is_pause:
            yield word


def _unescape(text: str, origin: str, reading: Reading) -> str:
    encoding = reading.settings.encoding
    try:
        return unescape(text, encoding)
    except UnicodeError:
        reading.problems.append(f"{origin}: its octal escapes are not {encoding}. Set the `encoding` key.")
        return text
