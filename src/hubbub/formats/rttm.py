"""NIST's RTTM: a line for each stretch of a speaker or a background."""

from collections.abc import Sequence
from pathlib import Path

from hubbub.corpus.utterance import Utterance
from hubbub.files import write_text
from hubbub.formats.recording import Marks, in_order, rttm_name, timed_fields


def write_rttm(utterances: Sequence[Utterance], marks: Marks, path: Path) -> None:
    lines = (
        f"SPEAKER {timed_fields(place, mark)} <NA> <NA> {rttm_name(mark.label)} <NA> <NA>\n"
        for place, mark, _, _ in in_order(utterances, marks)
    )
    write_text(path, "".join(lines))
