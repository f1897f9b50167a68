"""What a model found in some audio."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from hubbub.text.normalise import join_words

if TYPE_CHECKING:
    from hubbub.assessment.verdicts import WordVerdict

TIERS = ("words", "phones", "events", "background")
PAUSE = 0.5
"""Seconds between two words that start a new utterance."""
LONGEST = 15.0
"""Seconds. A longer utterance is cut again at its longest pause."""
MARGIN = 0.15
"""The seconds of pause that an utterance takes in on either side, so that it plays and trains whole."""


class Span(NamedTuple):
    """A label on a stretch of a recording, in seconds from the recording's start."""

    label: str
    start: float
    end: float
    score: float | None = None
    """Higher is better: a recognised word's confidence, a keyword's score, or that of a pronunciation."""
    speaker: str | None = None
    """Who said a word, if that is known."""


@dataclass(frozen=True, kw_only=True)
class TranscribedUtterance:
    """Words of one speaker, with no long pause among them."""

    speaker: str
    start: float
    end: float
    confidence: float | None
    """Of recognised words, the share that is expected to be right."""
    words: tuple[Span, ...]

    @property
    def text(self) -> str:
        return join_words([word.label for word in self.words])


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
    recognised: bool = False
    """Whether the words are the recogniser's, and their scores therefore confidences."""

    @property
    def text(self) -> str:
        return join_words([word.label for word in self.words])

    @property
    def tiers(self) -> dict[str, tuple[Span, ...]]:
        return {name: getattr(self, name) for name in TIERS}

    @property
    def is_diarized(self) -> bool:
        """Whether its speakers were told apart by their voices."""
        return not self.speaker and any(word.speaker for word in self.words)

    @property
    def utterances(self) -> tuple[TranscribedUtterance, ...]:
        """Its words, cut at pauses and at changes of speaker."""
        runs = list(_runs(self.words))
        middles = [(before[-1].end + after[0].start) / 2 for before, after in pairwise(runs)]
        return tuple(
            TranscribedUtterance(
                speaker=words[0].speaker or self.speaker,
                start=round(min(max(words[0].start - MARGIN, earliest), words[0].start), 3),
                end=round(max(min(words[-1].end + MARGIN, latest), words[-1].end), 3),
                confidence=_mean_score(words) if self.recognised else None,
                words=words,
            )
            for words, earliest, latest in zip(
                runs, [self.start, *middles], [*middles, self.end], strict=False
            )
        )


def utterances_of(transcripts: Iterable[Transcript]) -> list[TranscribedUtterance]:
    """Those of one recording, in order of time."""
    return sorted((u for each in transcripts for u in each.utterances), key=lambda utterance: utterance.start)


def _runs(words: tuple[Span, ...]) -> Iterator[tuple[Span, ...]]:
    cuts = [
        n
        for n, (before, after) in enumerate(pairwise(words), 1)
        if before.speaker != after.speaker or after.start - before.end >= PAUSE
    ]
    for first, end in pairwise([0, *cuts, len(words)] if words else []):
        yield from _shortened(words[first:end])


def _shortened(words: tuple[Span, ...]) -> Iterator[tuple[Span, ...]]:
    """Cut within the middle three fifths of the words, so that no stub is left."""
    if len(words) < 2 or words[-1].end - words[0].start <= LONGEST:
        yield words
        return
    places = range(len(words) // 5 + 1, len(words) - len(words) // 5)
    cut = max(places, key=lambda n: (round(words[n].start - words[n - 1].end, 2), min(n, len(words) - n)))
    yield from _shortened(words[:cut])
    yield from _shortened(words[cut:])


def _mean_score(words: Sequence[Span]) -> float:
    return round(sum(word.score or 0 for word in words) / len(words), 3)
