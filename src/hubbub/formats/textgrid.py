"""Praat's TextGrid."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from hubbub.corpus.praat import TextGrid
from hubbub.corpus.utterance import Mark, Utterance
from hubbub.files import write_text
from hubbub.formats.recording import Marks, file_name, in_recording
from hubbub.transcript import Transcript


def as_textgrid(transcripts: Sequence[Transcript], below: TextGrid | None = None) -> str:
    """With the tiers of the user's own grid, if there is one, on top."""
    grid = below or TextGrid(0, max(each.duration for each in transcripts))
    if (reached := max(each.end for each in transcripts)) > grid.end + 0.01:
        grid = replace(grid, end=reached)
    parts = ((each.speaker, tier, marks) for each in transcripts for tier, marks in _marks(each))
    return with_tiers(grid, parts).text


def write_textgrids(utterances: Sequence[Utterance], tiers: Mapping[str, Marks], folder: Path) -> None:
    """A file for each recording."""
    folder.mkdir(parents=True, exist_ok=True)
    recordings = defaultdict(list)
    lengths = {utterance.recording: utterance.audio.duration for utterance in utterances if utterance.audio}
    for n, u in enumerate(utterances):
        for tier, marks in tiers.items():
            recordings[u.recording].append((u.speaker, tier, [in_recording(mark, u) for mark in marks[n]]))
    for recording, length in lengths.items():
        grid = with_tiers(TextGrid(0, length), recordings[recording])
        write_text(folder / f"{file_name(recording)}.TextGrid", grid.text)


def with_tiers(grid: TextGrid, parts: Iterable[tuple[str, str, Iterable[Mark]]]) -> TextGrid:
    """Add marks, each list with its speaker and its tier. Several speakers each get tiers of their own."""
    speakers: dict[str, dict[str, list[tuple[float, float, str]]]] = defaultdict(lambda: defaultdict(list))
    for speaker, tier, marks in parts:
        speakers[speaker][tier] += ((start, end, label) for label, start, end in marks)
    for speaker, tiers in speakers.items():
        for tier, intervals in tiers.items():
            grid = grid.with_tier(f"{speaker} - {tier}" if len(speakers) > 1 else tier, intervals)
    return grid


def _marks(transcript: Transcript) -> Iterator[tuple[str, list[Mark]]]:
    # Hits of different keywords may overlap, and the intervals of one tier may not.
    words = transcript.words
    if any(first.end > second.start for first, second in pairwise(words)):
        for keyword in sorted({word.label for word in words}):
            yield keyword, [Mark(word.label, word.start, word.end) for word in words if word.label == keyword]
    for name, spans in transcript.tiers.items():
        yield name, [Mark(span.label, span.start, span.end) for span in spans]
    if transcript.verdicts:
        yield "scores", [Mark(f"{phone.score:g}", phone.start, phone.end) for phone in transcript.phones]
        yield "heard", [Mark(p.heard, p.start, p.end) for word in transcript.verdicts for p in word.phones]
