"""A split of a corpus, as inference is given it."""

from collections.abc import Sequence
from dataclasses import dataclass

from hubbub.arrays import Ints
from hubbub.backgrounds.timeline import labelled_timeline, with_labels
from hubbub.corpus.manifests import read_utterances
from hubbub.corpus.utterance import Utterance
from hubbub.frontend.features import Features
from hubbub.frontend.source import Source
from hubbub.inference.adaptation import AdaptedSpeech
from hubbub.inference.recogniser import Recogniser
from hubbub.inference.segmentation import Segments, segment
from hubbub.inference.system import TrainedSystem


@dataclass(frozen=True)
class EvaluationSet:
    utterances: Sequence[Utterance]
    segments: Segments
    first: int = 0
    """The number of its first utterance in the whole split."""
    timeline: Ints | None = None
    """The backgrounds of the segments' frames, where labels take the place of a search."""

    @classmethod
    def load(
        cls,
        source: Source,
        split: str,
        system: TrainedSystem,
        encoding: str = "utf-8",
        part: range | None = None,
    ) -> "EvaluationSet":
        """`part` holds whole speakers. `encoding` is that of any file of background labels."""
        utterances = with_labels(read_utterances(source.manifests, split), system.tracking, encoding)
        raw = Features.load(source.features / split)
        if part is not None:
            utterances = utterances[part.start : part.stop]
            raw = raw.part(part)
        segments = segment(raw, source.frontend)
        first = part.start if part else 0
        if system.backgrounds and system.tracking.switching == "given":
            timeline = labelled_timeline(utterances, raw.bounds, system.backgrounds.names)
            return cls(utterances, segments, first, timeline[segments.rows])
        return cls(utterances, segments, first)

    @property
    def seconds(self) -> float:
        return sum(utterance.duration for utterance in self.utterances)

    def adapted(self, recogniser: Recogniser) -> AdaptedSpeech:
        return recogniser.adapt(self.segments.features, self.timeline)
