"""CSV and TSV files as spreadsheets save them."""

import csv
import math
import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path

from hubbub.errors import InputError
from hubbub.text.files import MAX_LINE, read_lines

_DELIMITERS = "\t,;|"
_TITLE_ROWS = 20  # how far down the headings may stand
_FORMULA = re.compile(r"\s*[=+\-@](?s:.)")
_SIGNED_NUMBER = re.compile(r"[+-]\d+(\.\d+)?(e[+-]?\d+)?")

Headings = Mapping[str, Sequence[str]]
"""For each column that a reader knows: the headings that it goes by, best first."""


class NoHeadingsError(InputError):
    """A file is not the kind of table that was looked for."""


def parse_number(text: str) -> float | None:
    """A finite number with a decimal point or comma, or None."""
    try:
        number = float(text.replace(",", ".").replace("_", "?"))
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def as_text_cell(text: str) -> str:
    """With an apostrophe in front if a spreadsheet would run it as a formula."""
    return f"'{text}" if _FORMULA.match(text) and not _SIGNED_NUMBER.fullmatch(text) else text


def plain_heading(heading: str) -> str:
    """`Speaker ID` as `speaker_id`."""
    return "_".join(re.split(r"[\s_-]+", unicodedata.normalize("NFC", heading).strip().lower()))


def read_table(
    path: Path, encoding: str, known: Headings, required: Collection[str]
) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield each row's line number and cells. A known column gets its own name, any other its heading."""
    first, delimiter, names = _find_headings(path, encoding, known, required)
    lines = ((n, line) for n, line in read_lines(path, encoding, strip=False) if n > first)
    least = 1 + max(map(names.index, required))
    for number, line in lines:
        cells = [cell.strip() for cell in _cells(path, number, line, delimiter, len(names), lines)]
        if any(cells[len(names) :]):
            raise InputError(
                f"{path}:{number}: this row has more cells than there are headings. "
                f"Put double quotes around a cell that holds {delimiter!r}."
            )
        if any(cells) and len(cells) < least:
            raise InputError(f"{path}:{number}: this row has fewer cells than there are headings.")
        if any(cells):
            cells += [""] * (len(names) - len(cells))
            yield number, {name: cell for name, cell in zip(names, cells, strict=False) if name}


def _cells(
    path: Path, number: int, line: str, delimiter: str, width: int, rest: Iterator[tuple[int, str]]
) -> list[str]:
    """The cells of the row that starts with `line`. A quoted cell may go on in the `rest` of the lines."""
    bare = line.split(delimiter)
    if '"' not in line:
        return bare
    csv.field_size_limit(MAX_LINE)
    # Common Voice leaves quotation marks bare, and not always in pairs.
    complete = delimiter in "\t|" and len(bare) >= width
    lines = (text + "\n" for _, text in chain([(number, line)], () if complete else rest))
    try:
        cells = next(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        if complete:
            return bare
        raise InputError(
            f'{path}:{number}: a quoted cell does not end where it should. Write a " inside one as "".'
        ) from None
    return bare if complete and len(cells) < width else cells


def _find_headings(
    path: Path, encoding: str, known: Headings, required: Collection[str]
) -> tuple[int, str, list[str]]:
    """The first line that has the required columns: its number, its delimiter and its columns' names."""
    top = list(islice(read_lines(path, encoding, strip=False), _TITLE_ROWS))
    for number, line in top:
        for delimiter in sorted(_DELIMITERS, key=line.count, reverse=True):
            headings = [plain_heading(cell) for cell in next(csv.reader([line[:65536]], delimiter=delimiter))]
            names = list(headings)
            for name, aliases in known.items():
                if found := next((alias for alias in aliases if alias in headings), None):
                    names = [f"{name}_column" if old == name != found else old for old in names]
                    names[headings.index(found)] = name
            if all(any(alias in headings for alias in known[name]) for name in required):
                if twice := [heading for heading in headings if heading and headings.count(heading) > 1]:
                    raise InputError(f"{path}:{number}: two columns are headed `{twice[0]}`. Rename one.")
                while not names[-1]:
                    names.pop()
                return number, delimiter, names
    needs = " and ".join(f"`{name}` (headed {', '.join(known[name])})" for name in required)
    begins = f"It begins {top[0][1][:100]!r}." if top else "It is empty."
    raise NoHeadingsError(f"{path}: found no row of headings with {needs}. {begins}")
