"""Tables that both programs and spreadsheets read safely."""

import csv
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from hubbub.corpus.tables import as_text_cell
from hubbub.files import replacing
from hubbub.text.files import MAX_LINE

type Value = str | int | float
type Rows = Iterable[Sequence[Value]]

_GUARD = re.compile(r"^'(?=\s*[=+\-@])")


def write_tsv(path: Path, header: Sequence[str], rows: Rows) -> None:
    """Floats keep six significant digits and NaN is an empty field. No text can run as a formula.

    A file's name may hold bytes that are no text, and those are escaped.
    """
    with (
        replacing(path) as draft,
        draft.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file,
    ):
        writer = csv.writer(file, delimiter="\t", lineterminator="\n")
        writer.writerows([_field(value) for value in row] for row in (header, *rows))


def read_tsv(path: Path) -> Iterator[dict[str, str]]:
    """The rows that `write_tsv` wrote, as text. A file that is absent has none."""
    if path.exists():
        csv.field_size_limit(MAX_LINE)
        with path.open(encoding="utf-8", newline="") as file:
            for row in csv.DictReader(file, delimiter="\t"):
                yield {column: _GUARD.sub("", field) for column, field in row.items()}


def decimals(value: float, places: int = 2) -> str:
    """A rate as tables show it: empty where it is undefined."""
    return "" if math.isnan(value) else f"{value:z.{places}f}"


def _field(value: Value) -> str:
    if isinstance(value, str):
        return as_text_cell(value)
    if math.isnan(value):
        return ""
    return str(int(value)) if float(value).is_integer() else f"{value:.6g}"
