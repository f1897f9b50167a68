"""The record that every stage after the corpus starts from."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

WORD, EVENT, BACKGROUND = "word", "event", "background"
"""The tiers of marks."""


class Mark(NamedTuple):
    """A label on a stretch of an utterance, in seconds from the utterance's start."""

    label: str
    start: float
    end: float


@dataclass(frozen=True, slots=True)
class Audio:
    """A file that libsndfile can read and seek in."""

    path: Path
    rate: int  # Hz
    frames: int  # samples in each channel
    channels: int = 1

    @property
    def duration(self) -> float:
        return self.frames / self.rate


@dataclass(frozen=True, slots=True, kw_only=True)
class Utterance:
    """A stretch of one speaker's speech. Ids are the user's own: any text, unique within a split."""

    id: str
    speaker: str
    words: tuple[str, ...]  # normalised, with event tags
    optional: tuple[int, ...] = ()  # which words a recogniser may leave out; tags are not counted
    recording: str
    file_and_channel: tuple[str, str] | None = None  # what the corpus's STM calls them, and so a CTM must
    start: float = 0.0  # seconds into the recording
    duration: float  # seconds
    channel: int | None = 0  # counted from 0; None for the mean of several
    metadata: Mapping[str, str] = field(default_factory=dict)
    marks: Mapping[str, tuple[Mark, ...]] = field(default_factory=dict)  # by tier
    audio: Audio | None  # None in dev and test if the audio was rejected: its words count as deleted
