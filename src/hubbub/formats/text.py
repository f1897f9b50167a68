"""Plain lines of tab-separated cells."""

from collections.abc import Sequence
from pathlib import Path

from hubbub.corpus.tables import as_text_cell
from hubbub.transcript import Transcript


def as_text(transcripts: Sequence[Transcript]) -> str:
    return "".join(_row(each.path, each.text) for each in transcripts)


def as_rows(transcripts: Sequence[Transcript]) -> str:
    """A line for each word: path, start, end, word, and any score and verdict."""
    rows = []
    for each in transcripts:
        for n, word in enumerate(each.words):
            cells = [""] * bool(each.verdicts) if word.score is None else [f"{word.score:g}"]
            if each.verdicts:
                verdict = each.verdicts[n]
                cells += ["accepted" if verdict.accepted else "rejected", " ".join(verdict.heard)]
            rows.append(_row(each.path, f"{word.start:.3f}", f"{word.end:.3f}", word.label, *cells))
    return "".join(rows)


def _row(path: Path, *cells: str) -> str:
    return (
        "\t".join(map(as_text_cell, [str(path).translate({9: r"\t", 10: r"\n", 13: r"\r"}), *cells])) + "\n"
    )
