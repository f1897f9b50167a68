"""What a model found in some audio."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from hubbub.text.normalise import join_words

if TYPE_CHECKING:
    from hubbub.assessment.verdicts import WordVerdict

TIERS = ("words", "phones", "events", "background")


class Span(NamedTuple):
    """A label on a stretch of a recording, in seconds from the recording's start."""

    label: str
    start: float
    end: float
    score: float | None = None
    """Higher is better: a recognised word's confidence, a keyword's score, or that of a pronunciation."""


@dataclass(frozen=True, kw_only=True)
class Transcript:
    """Of one file, or of one utterance in it."""

    path: Path
    duration: float = 0.0
    """Of the whole recording, in seconds."""
    utterance: str = ""
    start: float = 0.0
    end: float = 0.0
    speaker: str = ""
    channel: int | None = None
    """Counted from 0. None for the mean of all."""
    words: tuple[Span, ...] = ()
    phones: tuple[Span, ...] = ()
    events: tuple[Span, ...] = ()
    background: tuple[Span, ...] = ()
    doubts: tuple[Span, ...] = ()
    """Where an alignment needs a look. Each label gives the cause."""
    verdicts: "tuple[WordVerdict, ...]" = ()
    """From `assess`, one for each word."""
    guessed: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The phones of the words that no lexicon lists; none for a word that could not be pronounced."""
    failure: str = ""
    """Why there is no result."""
    partial: bool = False
    """In a stream: whether a later transcript will take its place."""

    @property
    def text(self) -> str:
        return join_words([word.label for word in self.words])

    @property
    def tiers(self) -> dict[str, tuple[Span, ...]]:
        return {name: getattr(self, name) for name in TIERS}
