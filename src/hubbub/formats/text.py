"""Plain lines of tab-separated cells."""

from collections.abc import Sequence
from pathlib import Path

from hubbub.corpus.tables import as_text_cell
from hubbub.transcript import Transcript


def as_text(transcripts: Sequence[Transcript]) -> str:
    """A line for each transcript or, where speakers were told apart, for each utterance."""
    rows: list[str] = []
    for each in transcripts:
        if each.is_diarized:
            rows += (
                _row(each.path, f"{u.start:.3f}", f"{u.end:.3f}", u.speaker, u.text) for u in each.utterances
            )
        else:
            rows.append(_row(each.path, each.text))
    return "".join(rows)


def as_rows(transcripts: Sequence[Transcript]) -> str:
    """A line for each word: path, start, end, word, and any score and verdict."""
    rows = []
    for each in transcripts:
        for n, word in enumerate(each.words):
            cells = [""] * bool(each.verdicts) if word.score is None else [f"{word.score:g}"]
            if each.verdicts:
                verdict = each.verdicts[n]
                cells += ["accepted" if verdict.accepted else "rejected", " ".join(verdict.heard)]
                cells += [" ".join(verdict.expected), "guessed" * (word.label in each.guessed)]
            rows.append(_row(each.path, f"{word.start:.3f}", f"{word.end:.3f}", word.label, *cells))
    return "".join(rows)


def _row(path: Path, *cells: str) -> str:
    return (
        "\t".join(map(as_text_cell, [str(path).translate({9: r"\t", 10: r"\n", 13: r"\r"}), *cells])) + "\n"
    )
