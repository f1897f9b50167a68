"""Kaldi's text tables, such as `utt2spk` and `words.txt`."""

from collections.abc import Iterable
from pathlib import Path


def write_table(path: Path, rows: Iterable[Iterable[object]]) -> None:
    """A line for each row, with spaces between its fields."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", errors="surrogateescape") as file:
        file.writelines(" ".join(map(str, row)) + "\n" for row in rows)
