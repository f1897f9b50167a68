"""The list of the utterances that most need a listener."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from hubbub.formats.tsv import write_tsv
from hubbub.transcript import Transcript

DOUBTFUL = 0.9
"""An utterance is listed if its confidence is below this."""
FINDING_SECONDS = 2.0
"""What it takes a listener to go to an utterance, before hearing it."""


class ReviewItem(NamedTuple):
    path: Path
    start: float
    end: float
    speaker: str
    confidence: float
    errors: float
    """The number of its words that are expected to be wrong."""
    text: str


def for_review(transcripts: Iterable[Transcript]) -> list[ReviewItem]:
    """The doubtful utterances. Those come first where a second of listening should mend the most words."""
    items = [
        ReviewItem(
            each.path, u.start, u.end, u.speaker, u.confidence, len(u.words) * (1 - u.confidence), u.text
        )
        for each in transcripts
        for u in each.utterances
        if u.confidence is not None and u.confidence < DOUBTFUL
    ]
    return sorted(items, key=lambda item: -item.errors / (item.end - item.start + FINDING_SECONDS))


def write_review(items: Iterable[ReviewItem], path: Path) -> None:
    """With a column called `text`, the table would pass for a corpus."""
    rows = (
        (
            str(item.path),
            item.speaker,
            f"{item.start:.3f}",
            f"{item.end:.3f}",
            f"{item.confidence:.2f}",
            f"{item.errors:.1f}",
            item.text,
        )
        for item in items
    )
    write_tsv(path, ("file", "speaker", "start", "end", "confidence", "expected_errors", "hypothesis"), rows)
