"""From a path through some frames to the tiers of a transcript."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, Any

from hubbub.acoustic.segments import event_marks, phone_marks, word_marks
from hubbub.api.stored import Stored
from hubbub.api.transcript import Span, Transcript
from hubbub.arrays import Floats, Ints
from hubbub.backgrounds.timeline import marks_of
from hubbub.corpus.utterance import Mark
from hubbub.frontend.settings import FRAME_SECONDS

if TYPE_CHECKING:
    from hubbub.assessment.assessor import WordVerdict


@dataclass(frozen=True)
class Tiers:
    """Of one piece of an utterance."""

    words: Sequence[Span] = ()
    phones: Sequence[Span] = ()
    events: Sequence[Span] = ()
    background: Sequence[Span] = ()
    doubts: Sequence[Span] = ()
    verdicts: "Sequence[WordVerdict]" = ()

    @classmethod
    def along(
        cls, stored: Stored, alignment: Ints, views: Ints, words: Sequence[str], clock: Floats
    ) -> "Tiers":
        hmms, backgrounds = stored.acoustic.hmms, stored.backgrounds
        return cls(
            timed(word_marks(alignment, hmms, words), clock),
            timed(phone_marks(alignment, hmms), clock),
            timed(event_marks(alignment, hmms), clock),
            timed(marks_of(views, backgrounds.names), clock) if backgrounds else (),
        )


def frames_of(mark: Mark) -> slice:
    return slice(round(mark.start / FRAME_SECONDS), round(mark.end / FRAME_SECONDS))


def timed(marks: Iterable[Mark], clock: Floats) -> list[Span]:
    """`marks` count their seconds in frames whose real times are in `clock`."""
    times = clock.tolist()
    return [
        Span(mark.label, round(times[own.start], 3), round(times[own.stop - 1] + FRAME_SECONDS, 3))
        for mark in marks
        for own in [frames_of(mark)]
    ]


def filled(blank: Transcript, pieces: Sequence[Tiers]) -> Transcript:
    """A background that is the same on both sides of a skipped pause goes on through it."""
    tiers = {
        key.name: [span for piece in pieces for span in getattr(piece, key.name)] for key in fields(Tiers)
    }
    joined: list[Span] = []
    for span in tiers["background"]:
        joined.append(
            joined.pop()._replace(end=span.end) if joined and joined[-1].label == span.label else span
        )
    changes: dict[str, Any] = {name: tuple(own) for name, own in (tiers | {"background": joined}).items()}
    return replace(blank, **changes)
