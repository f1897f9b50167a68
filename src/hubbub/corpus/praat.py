"""Praat's TextGrid text files, long and short.

praatio reads a truncated file as a shorter one and fails on times such as 5e-05, so it is not used here.
"""

import codecs
import math
import re
from collections.abc import Iterator
from pathlib import Path

from hubbub.errors import InputError
from hubbub.text.files import read_lines

Intervals = list[tuple[float, float, str]]  # start and end in seconds, and the label

# Both forms are one series of strings and free-standing numbers. All else is comment.
_TOKEN = re.compile(r'"((?:[^"]++|"")*+)"|(?<![^\s=])([-+]?\.?\d[\d.]*+(?:[eE][-+]?\d++)?)(?!\S)|![^\n]*+')


def read_interval_tiers(path: Path, encoding: str) -> list[tuple[str, Intervals]]:
    """The name and non-empty intervals of each interval tier."""
    try:
        with path.open("rb") as file:
            # Praat itself saves UTF-16, with a byte-order mark, as soon as a label is not ASCII.
            wide = file.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}.") from None
    lines = list(read_lines(path, "utf-16" if wide else encoding))
    tokens = _Tokens("\n".join(line for _, line in lines))
    try:
        return list(_tiers(tokens))
    except ValueError as error:
        number = lines[tokens.text.count("\n", 0, tokens.position)][0] if lines else 1
        raise InputError(
            f"{path}:{number}: not a readable TextGrid: {error}. Save it from Praat as a text file."
        ) from None


class _Tokens:
    def __init__(self, text: str) -> None:
        self.text = text
        self.position = 0
        self.rest = (match for match in _TOKEN.finditer(text) if match.lastindex)

    def _next(self, group: int, kind: str) -> str:
        match = next(self.rest, None)
        self.position = match.start() if match else len(self.text)
        if not match or match.lastindex != group:
            raise ValueError(f"expected {kind}" if match else "it ends early")
        return match[group]

    def string(self) -> str:
        return self._next(1, "text in quotes").replace('""', '"')

    def number(self) -> float:
        if not math.isfinite(number := float(self._next(2, "a number"))):
            raise ValueError("a number is too large")
        return number


def _tiers(tokens: _Tokens) -> Iterator[tuple[str, Intervals]]:
    string, number = tokens.string, tokens.number
    _file_type, object_class, _start, _end = string(), string(), number(), number()
    if object_class != "TextGrid":
        raise ValueError(f"it holds a {object_class}")
    for _ in range(int(number())):
        kind, name, _start, _end, count = string(), string(), number(), number(), int(number())
        if kind == "IntervalTier":
            intervals = [(number(), number(), string()) for _ in range(count)]
            yield name, [interval for interval in intervals if interval[2].strip()]
        else:
            for _ in range(count):
                _time, _mark = number(), string()
    if next(tokens.rest, None):
        raise ValueError("it holds more than its sizes say")
