"""What the passes of a training stage work on: the speech, which stays, and the state, which they change."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from hubbub.acoustic.gmm import Gmm
from hubbub.acoustic.hmm import ContextAlignment, Hmms
from hubbub.acoustic.model import AcousticModel
from hubbub.adapt.affine import apply_along, identity
from hubbub.arrays import Floats, Ints
from hubbub.backgrounds.transforms import BackgroundModel
from hubbub.events.labels import Labelling
from hubbub.frontend.features import Features, scratch
from hubbub.search.align import Aligner
from hubbub.search.viterbi import Observations
from hubbub.training.data import TrainingSet
from hubbub.workers import Workers

_BATCH = 20_000  # frames


@dataclass(frozen=True)
class BackgroundTimeline:
    """The backgrounds of the training audio, for adaptive training."""

    transforms: Floats
    timeline: Ints
    per_speaker: bool

    @classmethod
    def load(cls, folder: Path, per_speaker: bool) -> "BackgroundTimeline":
        return cls(BackgroundModel.load(folder).transforms, np.load(folder / "timeline.npy"), per_speaker)


@dataclass
class TrainingState:
    """All that a checkpoint holds. Alignments and transforms cover the speech at hand."""

    model: AcousticModel
    """Its projection is the one before any `rotations`."""
    alignment: Ints
    event_labels: list[Sequence[Labelling]] = field(default_factory=list)
    """After each alignment since the monophones, if the model has events."""
    mismatched: frozenset[int] = frozenset()
    """The utterances of the whole set whose transcripts belong to other audio. They stay unaligned."""
    rotations: list[Floats] = field(default_factory=list)
    """MLLT's, so far."""
    fmllr: dict[range, Floats] = field(default_factory=dict)
    """For each speaker's utterances: [backgrounds, dim, dim + 1]."""
    curve: list[float] = field(default_factory=list)
    """The log-likelihood per frame on each iteration."""
    contexts: ContextAlignment | None = None
    """The alignment, while it passes from one tree to the next."""
    base: "TrainingState | None" = None
    """Set aside while something else is trained on top of it."""

    @property
    def pdfs(self) -> Ints:
        """[frames], or -1 where an utterance did not align."""
        return self.model.hmms.pdf[self.alignment]


class TrainingSpeech:
    """The speech at hand, which is all of the training set or a shard of it.

    Its features and graphs follow from a state, and are kept until the state changes.
    """

    def __init__(
        self,
        whole: TrainingSet,
        workers: Workers,
        utterances: slice = slice(None),
        backgrounds: BackgroundTimeline | None = None,
        keywords: Collection[str] = (),
    ) -> None:
        """`utterances` are among the chosen ones. Fillers learn nothing from the `keywords`."""
        self.whole = whole
        self.data = replace(whole, chosen=whole.chosen[utterances])
        self.workers = workers
        self.keywords = keywords
        self.utterances = utterances
        first, end, _ = utterances.indices(len(whole.chosen))
        self.frames = slice(whole.bounds[first], whole.bounds[end])
        self.backgrounds = backgrounds and replace(backgrounds, timeline=backgrounds.timeline[self.frames])
        self._projection: Floats | None = None
        self._rotations = 0
        self._fmllr: dict[range, Floats] | None = None
        self._aligner_hmms: Hmms | None = None
        self._aligner_trusts = False

    def unadapted(self, state: TrainingState) -> Features:
        """Before any speaker's transform."""
        if self._projection is not state.model.projection:
            self._projection = state.model.projection
            self._rotations = 0
            self._fmllr = None
            self._projected = self.data.features.project(self._projection, self.workers, self.data.chosen)
            if self.backgrounds:
                self._transform(self.backgrounds.transforms, slice(0, len(state.alignment)), self._projected)
        for rotation in state.rotations[self._rotations :]:
            self._rotate(rotation.T.astype(np.float32))
        self._rotations = len(state.rotations)
        return self._projected

    def features(self, state: TrainingState) -> Features:
        """As the mixtures see them."""
        unadapted = self.unadapted(state)
        if not state.fmllr:
            return unadapted
        if self._fmllr is None:
            self._adapted = replace(unadapted, frames=scratch(*unadapted.frames.shape))
        if self._fmllr is not state.fmllr:
            self._fmllr = state.fmllr

            def adapt(speaker: range) -> None:
                self._transform(state.fmllr[speaker], unadapted.span_of(speaker), self._adapted)

            self.workers.each(adapt, state.fmllr)
        return self._adapted

    def backgrounds_or_none(self, dim: int) -> BackgroundTimeline:
        clean = np.zeros(self.frames.stop - self.frames.start, np.int8)
        return self.backgrounds or BackgroundTimeline(identity(dim)[None], clean, per_speaker=False)

    def align(self, state: TrainingState, gmm: Gmm, *, trusting: bool = False) -> Ints:
        features = self.features(state)

        def observe(n: int) -> tuple[Observations, Gmm]:
            left_out = self.data.chosen[n] in state.mismatched
            return Observations.plain(features[n][: 0 if left_out else None]), gmm

        return self._aligner_for(state.model.hmms, trusting).align_all(observe)[0]

    def _aligner_for(self, hmms: Hmms, trusting: bool) -> Aligner:
        if self._aligner_hmms is not hmms or self._aligner_trusts != trusting:
            self._aligner = self.data.aligner(hmms, self.workers, trusting=trusting)
            self._aligner_hmms = hmms
            self._aligner_trusts = trusting
        return self._aligner

    def _rotate(self, transposed: Floats) -> None:
        frames = self._projected.frames
        parts = (frames[first : first + _BATCH] for first in range(0, len(frames), _BATCH))
        self.workers.each(lambda part: np.copyto(part, part @ transposed), parts)

    def _transform(self, transforms: Floats, span: slice, target: Features) -> None:
        timeline = self.backgrounds_or_none(target.dim).timeline
        for first in range(span.start, span.stop, _BATCH):
            part = slice(first, min(first + _BATCH, span.stop))
            target.frames[part] = apply_along(transforms, timeline[part], self._projected.frames[part])
