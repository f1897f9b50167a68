"""Timed labels in the field's formats, by recording. `marks` always holds one list for each utterance."""

import hashlib
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from praatio import textgrid

from hubbub.corpus.utterance import Mark, Utterance

type Marks = Sequence[Sequence[Mark]]


def rttm_name(name: str) -> str:
    """RTTM and CTM have no quoting, so a space becomes `_`."""
    return "_".join(unicodedata.normalize("NFC", name).split())


def write_rttm(utterances: Sequence[Utterance], marks: Marks, path: Path) -> None:
    lines = (
        f"SPEAKER {place} <NA> <NA> {label} <NA> <NA>\n" for place, label, _, _ in _placed(utterances, marks)
    )
    path.write_text("".join(lines), encoding="utf-8")


def write_ctm(
    utterances: Sequence[Utterance], marks: Marks, path: Path, confidences: Sequence[Sequence[float]] = ()
) -> None:
    with path.open("w", encoding="utf-8") as file:
        for place, label, utterance, mark in _placed(utterances, marks):
            print(place, label, *([f"{confidences[utterance][mark]:.3f}"] if confidences else []), file=file)


def _placed(utterances: Sequence[Utterance], marks: Marks) -> Iterator[tuple[str, str, int, int]]:
    """Each mark's place, its label, and where it is in `marks`, in the order that sclite demands."""
    rows = sorted(
        (rttm_name(u.recording), (u.channel or 0) + 1, u.start + mark.start, n, m)
        for n, u in enumerate(utterances)
        for m, mark in enumerate(marks[n])
    )
    for recording, channel, start, n, m in rows:
        mark = marks[n][m]
        yield f"{recording} {channel} {start:.3f} {mark.end - mark.start:.3f}", rttm_name(mark.label), n, m


def write_textgrids(utterances: Sequence[Utterance], tiers: Mapping[str, Marks], folder: Path) -> None:
    """A file for each recording. Where it has several speakers, each has tiers of their own."""
    folder.mkdir(parents=True, exist_ok=True)
    recordings: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    lengths = {utterance.recording: utterance.audio.duration for utterance in utterances if utterance.audio}
    for number, utterance in enumerate(utterances):
        recordings[utterance.recording][utterance.speaker].append(number)
    for recording, length in lengths.items():
        grid, speakers = textgrid.Textgrid(0, length), recordings[recording]
        for speaker, numbers in speakers.items():
            for tier, marks in tiers.items():
                spans = [
                    (utterances[n].start + m.start, utterances[n].start + m.end, m.label)
                    for n in numbers
                    for m in marks[n]
                ]
                name = f"{speaker} - {tier}" if len(speakers) > 1 else tier
                grid.addTier(textgrid.IntervalTier(name, list(_apart(spans, length)), 0, length))
        grid.save(str(folder / f"{_file_name(recording)}.TextGrid"), "long_textgrid", includeBlankSpaces=True)


def _apart(spans: list[tuple[float, float, str]], length: float) -> Iterator[tuple[float, float, str]]:
    """A tier's intervals may not overlap."""
    reached = 0.0
    for start, end, label in sorted(spans):
        start, end = max(round(start, 3), reached), min(round(end, 3), length)
        if end > start:
            reached = end
            yield start, end, label


def _file_name(recording: str) -> str:
    """An id that is no plain file name keeps its letters, and gains a digest that keeps it distinct."""
    plain = "".join(c if c.isalnum() or c in "-_ ." else "_" for c in recording).lstrip(".")[:60]
    return plain if plain == recording else f"{plain}-{hashlib.sha256(recording.encode()).hexdigest()[:8]}"
