"""Read back the tables and timed labels that earlier steps wrote. A file that is absent holds nothing."""

import csv
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from hubbub.corpus.utterance import Mark, Utterance
from hubbub.scoring.annotations import places_of
from hubbub.scoring.errors import Alignment
from hubbub.text.files import MAX_LINE
from hubbub.text.normalise import is_event

_FORMULA_GUARD = re.compile(r"^'(?=\s*[=+\-@])")


def read_tsv(path: Path) -> Iterator[dict[str, str]]:
    """Without the apostrophes that keep spreadsheets from running text."""
    if path.exists():
        csv.field_size_limit(MAX_LINE)
        with path.open(encoding="utf-8", newline="") as file:
            for row in csv.DictReader(file, delimiter="\t"):
                yield {key: _FORMULA_GUARD.sub("", value) for key, value in row.items()}


def read_marks(path: Path, utterance: Utterance) -> list[Mark]:
    """Those of a CTM or RTTM file whose middle lies within an utterance."""
    if not path.exists():
        return []
    rttm = path.suffix == ".rttm"
    [(recording, channel)] = places_of([utterance])
    place = "SPEAKER " * rttm + f"{recording} {channel} "
    with path.open(encoding="utf-8") as file:
        rows = [line.removeprefix(place).split() for line in file if line.startswith(place)]
    marks = (
        Mark(row[4 if rttm else 2], start, start + float(row[1]))
        for row in rows
        for start in [float(row[0]) - utterance.start]
    )
    return [mark for mark in marks if 0 <= (mark.start + mark.end) / 2 <= utterance.duration]


def paired(alignment: Alignment, reference: Sequence[str], heard: Sequence[str]) -> Iterator[tuple[str, str]]:
    """The word said and the word heard at each step. One of them is empty in a deletion or an insertion."""
    said, recognised = (word for word in reference if not is_event(word)), iter(heard)
    for step in alignment:
        yield "" if step == "I" else next(said), "" if step == "D" else next(recognised)
