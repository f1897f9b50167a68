"""From a path through a segment to the tiers of a transcript."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, Any

from hubbub.acoustic.marks import event_marks, phone_marks, word_marks
from hubbub.arrays import Floats, Ints
from hubbub.backgrounds.timeline import marks_of
from hubbub.corpus.utterance import Mark
from hubbub.frontend.extractor import Frames
from hubbub.inference.boundaries import boundary_shifts
from hubbub.inference.segmentation import timed
from hubbub.inference.system import TrainedSystem
from hubbub.transcript import Span, Transcript

if TYPE_CHECKING:
    from hubbub.assessment.verdicts import WordVerdict


@dataclass(frozen=True)
class Annotation:
    """Of one segment, in seconds from the start of its utterance."""

    words: Sequence[Span] = ()
    phones: Sequence[Span] = ()
    events: Sequence[Span] = ()
    background: Sequence[Span] = ()
    doubts: Sequence[Span] = ()
    verdicts: "Sequence[WordVerdict]" = ()
    failure: str = ""
    """Why the segment has no words."""

    @classmethod
    def of_path(
        cls,
        system: TrainedSystem,
        alignment: Ints,
        timeline: Ints,
        words: Sequence[str],
        clock: Floats,
        frames: Frames | None = None,
        diagnostics: Sequence[Mark] = (),
    ) -> "Annotation":
        """With the segment's `frames`, the boundaries are refined."""
        hmms = system.acoustic.hmms
        shifts = boundary_shifts(alignment, hmms, frames.values, frames.energy) if frames else None
        backgrounds = marks_of(timeline, system.backgrounds.names) if system.backgrounds else []
        return cls(
            words=timed(word_marks(alignment, hmms, words), clock, shifts),
            phones=timed(phone_marks(alignment, hmms), clock, shifts),
            doubts=timed(diagnostics, clock, shifts),
            events=timed(event_marks(alignment, hmms), clock, shifts),
            background=timed(backgrounds, clock),
        )

    def spoken_by(self, speaker: str) -> "Annotation":
        return replace(self, words=_spoken_by(self.words, speaker), phones=_spoken_by(self.phones, speaker))


def annotated(blank: Transcript, annotations: Sequence[Annotation]) -> Transcript:
    """With the annotations of its segments, in the recording's time.

    A background that is the same on both sides of a skipped pause goes on through it.
    """

    def placed(item: Any) -> Any:
        times = {"start": round(blank.start + item.start, 3), "end": round(blank.start + item.end, 3)}
        if isinstance(item, Span):
            return item._replace(**times)
        inner = {"phones": tuple(map(placed, item.phones))} if hasattr(item, "phones") else {}
        return replace(item, **times, **inner)

    tiers: dict[str, Any] = {
        tier.name: tuple(placed(item) for each in annotations for item in getattr(each, tier.name))
        for tier in fields(Annotation)
        if tier.name != "failure"
    }
    background: list[Span] = []
    for span in tiers.pop("background"):
        goes_on = background and background[-1].label == span.label
        background.append(background.pop()._replace(end=span.end) if goes_on else span)
    if blank.speaker:
        tiers["words"] = _spoken_by(tiers["words"], blank.speaker)
    failure = blank.failure or next((each.failure for each in annotations if each.failure), "")
    return replace(blank, **tiers, background=tuple(background), failure=failure)


def _spoken_by(spans: Sequence[Span], speaker: str) -> tuple[Span, ...]:
    return tuple(span._replace(speaker=speaker) for span in spans)
