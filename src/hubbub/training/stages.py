"""Training one stage from the one before it."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from hubbub.acoustic.gmm import Gmm
from hubbub.acoustic.hmm import Hmms, Visits
from hubbub.acoustic.model import AcousticModel
from hubbub.acoustic.phones import PhoneSet
from hubbub.acoustic.update import reestimate
from hubbub.arrays import Ints, bounds_of
from hubbub.frontend.features import Features, with_deltas
from hubbub.lang.lexicon import Lexicon
from hubbub.lang.vocabulary import Vocabulary
from hubbub.search.align import Aligner
from hubbub.search.words import spell
from hubbub.training.em import SMOOTHING, count, require_aligned, run_em
from hubbub.training.flat_start import equal_alignment
from hubbub.training.schedule import Schedule
from hubbub.training.settings import Stage
from hubbub.training.spaces import MlltSpace, Space, SpeakerSpace, lda_projection
from hubbub.training.tying import tie_states
from hubbub.workers import Workers

log = logging.getLogger(__name__)

MONOPHONE_FRAMES = 200_000
"""Monophones that only start a recipe learn from this much, in the shortest utterances."""


@dataclass(frozen=True)
class TrainingSet:
    features: Features
    transcripts: Sequence[Sequence[str]]
    """One for each utterance of `features`."""
    lexicon: Lexicon
    chosen: Ints
    """The utterances to train on, in rising order."""

    @property
    def lengths(self) -> Ints:
        return np.diff(self.features.bounds)[self.chosen]

    def encoded(self) -> list[list[int]]:
        vocabulary = Vocabulary.of(self.lexicon)
        return [vocabulary.encode(self.transcripts[n]) for n in self.chosen]

    def shortest(self, frames: int) -> "TrainingSet":
        order = np.argsort(self.lengths, kind="stable")
        enough = np.searchsorted(np.cumsum(self.lengths[order]), frames) + 1
        return replace(self, chosen=np.sort(self.chosen[order[:enough]]))


@dataclass(frozen=True)
class Trained:
    model: AcousticModel
    alignment: Ints
    """Of all the chosen utterances, one after the other."""

    def save(self, folder: Path) -> None:
        self.model.save(folder)
        np.save(folder / "alignment.npy", self.alignment)

    @classmethod
    def load(cls, folder: Path) -> "Trained":
        return cls(AcousticModel.load(folder), np.load(folder / "alignment.npy"))

    def unaligned(self, data: TrainingSet) -> Ints:
        """The utterances that did not align."""
        firsts = np.append(self.alignment, 0)[bounds_of(data.lengths)[:-1]]
        return data.chosen[(firsts == 0) | (data.lengths == 0)]


def train_stage(stage: Stage, data: TrainingSet, before: Trained | None, workers: Workers) -> Trained:
    schedule = Schedule.of(stage, int(data.lengths.sum()))
    if before is None:
        part = data if stage.last else data.shortest(MONOPHONE_FRAMES)
        space, hmms, alignment = _flat_start(part, workers)
    else:
        part, space = data, _space(stage, data, before, workers)
        visits = Visits.of(before.alignment, space.features.bounds, before.model.hmms)
        hmms = tie_states(visits, space.features.frames, before.model.hmms.phones, schedule.leaves)
        alignment = visits.alignment(hmms)
    spellings = spell(data.lexicon, hmms.phones)
    aligner = Aligner(part.encoded(), space.features, spellings, hmms, workers)
    gmm, alignment = run_em(space, hmms, alignment, aligner, schedule)
    if len(part.chosen) < len(data.chosen):
        space = Space(data.features, data.chosen, space.projection, workers)
        aligner = Aligner(data.encoded(), space.features, spellings, hmms, workers)
        alignment = aligner(space.features, gmm)
    elif not stage.last:
        alignment = aligner(space.features, gmm)
    require_aligned(alignment)
    unadapted = _unadapted(space, hmms, gmm, alignment) if isinstance(space, SpeakerSpace) else None
    trained = Trained(
        AcousticModel(hmms.with_transitions_from(alignment), gmm, space.projection, unadapted), alignment
    )
    failed = len(trained.unaligned(data))
    sizes = (hmms.pdf_count, len(gmm.weights), len(data.chosen) - failed, failed)
    log.info("%d pdfs and %d Gaussians; %d utterances aligned, %d did not", *sizes)
    return trained


def _flat_start(data: TrainingSet, workers: Workers) -> tuple[Space, Hmms, Ints]:
    hmms = Hmms.monophones(PhoneSet.of(data.lexicon.phones))
    space = Space(data.features, data.chosen, with_deltas(data.features.frames.shape[1]), workers)
    spellings = spell(data.lexicon, hmms.phones)
    return space, hmms, equal_alignment(data.encoded(), space.features.bounds, spellings, hmms)


def _space(stage: Stage, data: TrainingSet, before: Trained, workers: Workers) -> Space:
    model, alignment = before.model, before.alignment
    if stage.name == "lda_mllt":
        speech = np.where(model.hmms.phones.has_context[model.hmms.phone], model.hmms.pdf, -1)
        projection = lda_projection(
            data.features, data.chosen, bounds_of(data.lengths), speech[alignment], workers
        )
        return MlltSpace(data.features, data.chosen, projection, workers)
    if stage.name == "sat":
        space = SpeakerSpace(data.features, data.chosen, model.projection, workers)
        space.adapt(model.hmms, model.gmm, alignment)
        return space
    return Space(data.features, data.chosen, model.projection, workers)


def _unadapted(space: Space, hmms: Hmms, gmm: Gmm, alignment: Ints) -> Gmm:
    """The same Gaussians, each re-estimated on its frames as they were before the speakers' transforms."""
    moments = count(gmm, space.features, space.unadapted, hmms.pdf[alignment], space.workers)
    return reestimate(gmm, moments, SMOOTHING, min_count=0)
