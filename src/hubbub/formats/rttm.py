"""NIST's RTTM: a line for each stretch of a speaker or a background."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from hubbub.corpus.utterance import Mark, Utterance
from hubbub.files import write_text
from hubbub.formats.recording import Channel, Marks, in_order, numbered, rttm_name, timed_fields
from hubbub.transcript import Transcript


def write_rttm(utterances: Sequence[Utterance], marks: Marks, path: Path) -> None:
    lines = (_line(place, mark) for place, mark, _, _ in in_order(utterances, marks))
    write_text(path, "".join(lines))


def as_rttm(transcripts: Sequence[Transcript], recording: str, named: Mapping[str, Channel | None]) -> str:
    """A line for each utterance. `named` has any file and channel that the corpus gives a transcript."""
    rows = [
        (named.get(each.utterance) or numbered(recording, each.channel), utterance)
        for each in transcripts
        for utterance in each.utterances
    ]
    rows.sort(key=lambda row: (row[0], row[1].start))
    return "".join(_line(place, Mark(u.speaker or recording, u.start, u.end)) for place, u in rows)


def _line(place: Channel, mark: Mark) -> str:
    return f"SPEAKER {timed_fields(place, mark)} <NA> <NA> {rttm_name(mark.label)} <NA> <NA>\n"
