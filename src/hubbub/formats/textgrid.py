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

UTTERANCES = "utterances"


def as_textgrid(transcripts: Sequence[Transcript], below: TextGrid | None = None) -> str:
    """With the tiers of the user's own grid, if there is one, on top. Those hold the utterances then."""
    grid = below or TextGrid(0, max(each.duration for each in transcripts))
    if (reached := max(each.end for each in transcripts)) > grid.end + 0.01:
        grid = replace(grid, end=reached)
    parts = (part for each in transcripts for part in _parts(each, with_utterances=not below))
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
    several = len(speakers.keys() - {""}) > 1
    for speaker, tiers in speakers.items():
        for tier, intervals in tiers.items():
            qualified = speaker if tier == UTTERANCES else f"{speaker} - {tier}"
            grid = grid.with_tier(qualified if several and speaker else tier, intervals)
    return grid


def _parts(transcript: Transcript, *, with_utterances: bool) -> Iterator[tuple[str, str, list[Mark]]]:
    """Recognised utterances are there to be read, and come first. Others leave the tiers' numbers alone."""
    utterances = [(u.speaker, UTTERANCES, [Mark(u.text, u.start, u.end)]) for u in transcript.utterances]
    utterances = (utterances or [(transcript.speaker, UTTERANCES, [])]) * with_utterances
    if transcript.recognised:
        yield from utterances
    for tier, marks in _marks(transcript):
        if transcript.is_diarized and tier in ("words", "phones"):
            spans = transcript.tiers[tier]
            yield from ((span.speaker or "", tier, [mark]) for span, mark in zip(spans, marks, strict=True))
        else:
            yield transcript.speaker, tier, marks
    if not transcript.recognised:
        yield from utterances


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
