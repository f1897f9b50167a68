"""Transcripts as files. Each function takes those of one recording."""

import json
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from itertools import pairwise
from pathlib import Path
from types import MappingProxyType
from typing import Any

from hubbub.corpus.praat import Grid
from hubbub.corpus.tables import as_text_cell
from hubbub.corpus.utterance import Mark
from hubbub.inference.transcript import Span, Transcript

LINE = 42
"""Characters in a line of a subtitle, which has two at most."""
CUE_SECONDS, CUE_PAUSE = 7.0, 0.7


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


def as_json(transcripts: Sequence[Transcript]) -> str:
    """One object a line."""
    return "".join(json.dumps(_fields(each), ensure_ascii=False) + "\n" for each in transcripts)


def _fields(transcript: Transcript) -> dict[str, Any]:
    fields = {"path": "", "text": transcript.text, **vars(transcript)}
    for name, spans in {**transcript.tiers, "doubts": transcript.doubts}.items():
        fields[name] = [
            {k: value for k, value in span._asdict().items() if value is not None} for span in spans
        ]
    return fields | {"path": str(transcript.path), "verdicts": list(map(asdict, transcript.verdicts))}


def as_ctm(
    transcripts: Sequence[Transcript],
    recording: str,
    named: Mapping[str, Place | None] = MappingProxyType({}),
) -> str:
    """`named` has the file and channel of the utterances to which their corpus gives some."""
    words = [
        (named.get(each.utterance) or numbered(recording, each.channel), word)
        for each in transcripts
        for word in each.words
    ]
    words.sort(key=lambda pair: (pair[0], pair[1].start))
    return "".join(ctm_line(place, Mark(*word[:3]), word.score) for place, word in words)


def as_srt(transcripts: Sequence[Transcript], first: int = 1) -> str:
    cues = sorted((cue for each in transcripts for cue in _cues(each.words)), key=lambda cue: cue[0].start)
    return "".join(
        f"{number}\n{_clock(cue[0].start)} --> {_clock(cue[-1].end)}\n{'\n'.join(_lines(cue))}\n\n"
        for number, cue in enumerate(cues, first)
    )


def _cues(words: Sequence[Span]) -> Iterator[list[Span]]:
    cue: list[Span] = []
    for word in words:
        if cue and (
            word.start - cue[-1].end > CUE_PAUSE
            or word.end - cue[0].start > CUE_SECONDS
            or len(_lines([*cue, word])) > 2
        ):
            yield cue
            cue = []
        cue.append(word)
    if cue:
        yield cue


def _lines(words: Sequence[Span]) -> list[str]:
    """Players read `<…>` and `{…}` as styling."""
    text = " ".join(word.label for word in words).translate(str.maketrans("<>{}", "‹›()"))
    return textwrap.wrap(text, LINE, break_long_words=False, break_on_hyphens=False)


def _clock(seconds: float) -> str:
    whole, milliseconds = divmod(round(seconds * 1000), 1000)
    return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02},{milliseconds:03}"


def as_textgrid(transcripts: Sequence[Transcript], below: Grid | None = None) -> str:
    """With the tiers of the user's own grid, if there is one, on top."""
    grid = below or Grid(0, max(each.duration for each in transcripts))
    if (reached := max(each.end for each in transcripts)) > grid.end + 0.01:
        grid = replace(grid, end=reached)
    parts = ((each.speaker, *tier) for each in transcripts for tier in _marks(each))
    return with_tiers(grid, parts).text


def _marks(transcript: Transcript) -> Iterator[tuple[str, list[Mark]]]:
    # Hits of different keywords may overlap, and the intervals of one tier may not.
    words = transcript.words
    if any(first.end > second.start for first, second in pairwise(words)):
        for keyword in sorted({word.label for word in words}):
            yield keyword, [Mark(*word[:3]) for word in words if word.label == keyword]
    for name, spans in transcript.tiers.items():
        yield name, [Mark(*span[:3]) for span in spans]
    if transcript.verdicts:
        yield "scores", [Mark(f"{phone.score:g}", phone.start, phone.end) for phone in transcript.phones]
        yield "heard", [Mark(p.heard, p.start, p.end) for word in transcript.verdicts for p in word.phones]
