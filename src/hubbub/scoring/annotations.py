"""Timed labels in the field's formats, by recording. `marks` always holds one list for each utterance."""

import hashlib
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from hubbub.corpus.praat import Grid
from hubbub.corpus.utterance import Mark, Utterance
from hubbub.files import write_text

type Marks = Sequence[Sequence[Mark]]
type Place = tuple[str, str]
"""A file and a channel, as a CTM or RTTM line names them."""


def rttm_name(name: str) -> str:
    """RTTM and CTM have no quoting, so a space becomes `_`."""
    return "_".join(unicodedata.normalize("NFC", name).split())


def distinct_names(recordings: Iterable[str]) -> dict[str, str]:
    """A name for each that starts no comment. One that had to change into another's gains a digest."""
    names = {recording: re.sub("^;", "_", rttm_name(recording)) for recording in recordings}
    counts = Counter(names.values())
    return {
        recording: name if counts[name] == 1 or name == recording else f"{name}-{_digest(recording)}"
        for recording, name in names.items()
    }


def numbered(recording: str, channel: int | None) -> Place:
    return recording, str((channel or 0) + 1)


def places_of(utterances: Sequence[Utterance]) -> list[Place]:
    """As any STM has them, so that sclite can score against it. Without one, channels count from 1."""
    names = distinct_names(u.recording for u in utterances)
    return [u.file_and_channel or numbered(names[u.recording], u.channel) for u in utterances]


def write_rttm(utterances: Sequence[Utterance], marks: Marks, path: Path) -> None:
    lines = (
        f"SPEAKER {_timed(place, mark)} <NA> <NA> {rttm_name(mark.label)} <NA> <NA>\n"
        for place, mark, _, _ in _in_order(utterances, marks)
    )
    write_text(path, "".join(lines))


def write_ctm(
    utterances: Sequence[Utterance], marks: Marks, path: Path, confidences: Sequence[Sequence[float]] = ()
) -> None:
    lines = (
        ctm_line(place, mark, confidences[n][m] if confidences else None)
        for place, mark, n, m in _in_order(utterances, marks)
    )
    write_text(path, "".join(lines))


def ctm_line(place: Place, mark: Mark, confidence: float | None) -> str:
    """The mark's times count from the recording's start."""
    last = "" if confidence is None else f" {confidence:.3f}"
    return f"{_timed(place, mark)} {rttm_name(mark.label)}{last}\n"


def _timed(place: Place, mark: Mark) -> str:
    file, channel = place
    return f"{rttm_name(file)} {channel} {mark.start:.3f} {mark.end - mark.start:.3f}"


def _in_order(utterances: Sequence[Utterance], marks: Marks) -> Iterator[tuple[Place, Mark, int, int]]:
    """Each mark in its recording's time, and where it is in `marks`, in the order that sclite demands."""
    places = places_of(utterances)
    rows = sorted(
        (places[n], u.start + mark.start, n, m)
        for n, u in enumerate(utterances)
        for m, mark in enumerate(marks[n])
    )
    return ((place, _in_recording(marks[n][m], utterances[n]), n, m) for place, _, n, m in rows)


def _in_recording(mark: Mark, utterance: Utterance) -> Mark:
    return Mark(mark.label, utterance.start + mark.start, utterance.start + mark.end)


def with_tiers(grid: Grid, parts: Iterable[tuple[str, str, Iterable[Mark]]]) -> Grid:
    """Add marks, each list with its speaker and its tier. Several speakers each get tiers of their own."""
    speakers: dict[str, dict[str, list[tuple[float, float, str]]]] = defaultdict(lambda: defaultdict(list))
    for speaker, tier, marks in parts:
        speakers[speaker][tier] += ((start, end, label) for label, start, end in marks)
    for speaker, tiers in speakers.items():
        for tier, intervals in tiers.items():
            grid = grid.with_tier(f"{speaker} - {tier}" if len(speakers) > 1 else tier, intervals)
    return grid


def write_textgrids(utterances: Sequence[Utterance], tiers: Mapping[str, Marks], folder: Path) -> None:
    """A file for each recording."""
    folder.mkdir(parents=True, exist_ok=True)
    recordings = defaultdict(list)
    lengths = {utterance.recording: utterance.audio.duration for utterance in utterances if utterance.audio}
    for n, u in enumerate(utterances):
        for tier, marks in tiers.items():
            recordings[u.recording].append((u.speaker, tier, [_in_recording(mark, u) for mark in marks[n]]))
    for recording, length in lengths.items():
        grid = with_tiers(Grid(0, length), recordings[recording])
        write_text(folder / f"{file_name(recording)}.TextGrid", grid.text)


def file_name(recording: str) -> str:
    """An id that is no plain file name keeps its letters, and gains a digest that keeps it distinct."""
    plain = "".join(c if c.isalnum() or c in "-_ ." else "_" for c in recording).lstrip(".")[:60]
    return plain if plain == recording else f"{plain}-{_digest(recording)}"


def _digest(name: str) -> str:
    return hashlib.sha256(name.encode(errors="backslashreplace")).hexdigest()[:8]
