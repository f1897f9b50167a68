"""Praat's TextGrid text files, long and short.

praatio reads a truncated file as a shorter one, fails on times such as 5e-05 and trims labels, so it is not
used here.
"""

import codecs
import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import count, pairwise
from pathlib import Path

from hubbub.errors import InputError
from hubbub.text.files import read_lines

Intervals = list[tuple[float, float, str]]  # start and end in seconds, and the label

_BINARY = b"ooBinaryFile"
# Both forms are one series of strings and free-standing numbers. All else is comment.
_TOKEN = re.compile(r'"((?:[^"]++|"")*+)"|(?<![^\s=])([-+]?\.?\d[\d.]*+(?:[eE][-+]?\d++)?)(?!\S)|![^\n]*+')


@dataclass(frozen=True)
class TextGridTier:
    name: str
    start: float
    end: float
    items: Intervals
    """Empty intervals too. A point starts and ends at its time."""
    of_points: bool = False


@dataclass(frozen=True)
class TextGrid:
    start: float
    end: float
    tiers: tuple[TextGridTier, ...] = ()

    def with_tier(self, name: str, intervals: Iterable[tuple[float, float, str]]) -> "TextGrid":
        """With one more at the bottom. If its name is taken, it gains a number."""
        taken = {tier.name for tier in self.tiers}
        name = next(free for free in numbered_names(name) if free not in taken)
        tier = TextGridTier(name, self.start, self.end, list(self._tiled(intervals)))
        return replace(self, tiers=(*self.tiers, tier))

    def _tiled(self, intervals: Iterable[tuple[float, float, str]]) -> Iterator[tuple[float, float, str]]:
        """Praat allows no overlap and no gap."""
        reached = self.start
        for start, end, label in sorted(intervals):
            start = max(round(start, 3), reached)
            end = min(round(end, 3), self.end)
            if end > start:
                if start > reached:
                    yield reached, start, ""
                yield start, end, label
                reached = end
        if reached < self.end:
            yield reached, self.end, ""

    @property
    def text(self) -> str:
        """In the long form."""
        lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', ""]
        lines += [*_fields(0, xmin=self.start, xmax=self.end), "tiers? <exists> "]
        lines += [f"size = {len(self.tiers)} ", "item []: "]
        for number, tier in enumerate(self.tiers, 1):
            kind, items = ("TextTier", "points") if tier.of_points else ("IntervalTier", "intervals")
            lines += [f"    item [{number}]:", f'        class = "{kind}" ']
            lines += _fields(2, name=tier.name, xmin=tier.start, xmax=tier.end)
            lines.append(f"        {items}: size = {len(tier.items)} ")
            for n, (start, end, label) in enumerate(tier.items, 1):
                lines.append(f"        {items} [{n}]:")
                if tier.of_points:
                    lines += _fields(3, number=start, mark=label)
                else:
                    lines += _fields(3, xmin=start, xmax=end, text=label)
        return "\n".join([*lines, ""])


def numbered_names(name: str) -> Iterator[str]:
    """`name`, `name 2`, and so on."""
    return (f"{name} {n}" if n > 1 else name for n in count(1))


def _fields(depth: int, **values: float | str) -> Iterator[str]:
    for key, value in values.items():
        written = '"' + value.replace('"', '""') + '"' if isinstance(value, str) else value
        yield f"{'    ' * depth}{key} = {written} "


def read_interval_tiers(path: Path, encoding: str) -> list[tuple[str, Intervals]]:
    """The name and non-empty intervals of each interval tier."""
    tiers = (tier for tier in read_grid(path, encoding).tiers if not tier.of_points)
    return [(tier.name, [item for item in tier.items if item[2].strip()]) for tier in tiers]


def read_grid(path: Path, encoding: str) -> TextGrid:
    try:
        with path.open("rb") as file:
            head = file.read(len(_BINARY))
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}.") from None
    if head == _BINARY:
        raise InputError(f"{path}: this is a binary TextGrid. Open it in Praat, and `Save as text file`.")
    # Praat itself saves UTF-16, with a byte-order mark, as soon as a label is not ASCII.
    wide = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    lines = [(1, ""), *read_lines(path, "utf-16" if wide else encoding, strip=False)]
    # A label may hold blank lines, so they are put back.
    tokens = _Tokens("".join("\n" * (n - before) + line for (before, _), (n, line) in pairwise(lines)))
    try:
        return _grid(tokens)
    except ValueError as error:
        number = tokens.text.count("\n", 0, tokens.position) + 1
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


def _grid(tokens: _Tokens) -> TextGrid:
    string = tokens.string
    number = tokens.number
    _file_type = string()
    object_class = string()
    first = number()
    last = number()
    if object_class != "TextGrid":
        raise ValueError(f"it holds a {object_class}")
    tiers = []
    for _ in range(int(number())):
        of_points = string() != "IntervalTier"
        name = string()
        start = number()
        end = number()
        items = [(time := number(), time if of_points else number(), string()) for _ in range(int(number()))]
        tiers.append(TextGridTier(name, start, end, items, of_points))
    if next(tokens.rest, None):
        raise ValueError("it holds more than its sizes say")
    return TextGrid(first, last, tuple(tiers))
