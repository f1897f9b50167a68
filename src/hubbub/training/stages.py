"""Training one stage from the one before it."""

import json
import logging
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hubbub.acoustic.gmm import Gmm
from hubbub.acoustic.hmm import Hmms, Visits
from hubbub.acoustic.model import AcousticModel
from hubbub.acoustic.update import reestimate
from hubbub.arrays import Ints, bounds_of
from hubbub.events.labels import Labelling
from hubbub.frontend.features import Features, with_deltas
from hubbub.training.data import TrainingSet
from hubbub.training.em import SMOOTHING, count, require_aligned, run_em
from hubbub.training.events import aligned_labels, starting_pdfs
from hubbub.training.flat_start import equal_alignment
from hubbub.training.schedule import Schedule
from hubbub.training.settings import Stage
from hubbub.training.spaces import Followed, MlltSpace, Space, SpeakerSpace, lda_projection
from hubbub.training.tying import tie_states
from hubbub.workers import Workers

log = logging.getLogger(__name__)


MONOPHONE_FRAMES = 200_000
"""Monophones that only start a recipe learn from this much, in the shortest utterances."""


@dataclass(frozen=True)
class Trained:
    model: AcousticModel
    alignment: Ints
    """Of all the chosen utterances, one after the other."""
    rounds: list[list[Labelling]]
    """The event labels after each alignment since the monophones, if the model has events."""

    def save(self, folder: Path) -> None:
        self.model.save(folder)
        np.save(folder / "alignment.npy", self.alignment)
        (folder / "rounds.json").write_text(json.dumps(self.rounds))

    @classmethod
    def load(cls, folder: Path) -> "Trained":
        rounds = json.loads((folder / "rounds.json").read_text())
        return cls(AcousticModel.load(folder), np.load(folder / "alignment.npy"), rounds)

    def unaligned(self, data: TrainingSet) -> Ints:
        """The utterances that did not align."""
        firsts: Ints = np.append(self.alignment, 0)[bounds_of(data.lengths)[:-1]]
        return np.compress((firsts == 0) | (data.lengths == 0), data.chosen)


def train_stage(
    stage: Stage,
    data: TrainingSet,
    before: Trained | None,
    workers: Workers,
    backgrounds: Followed | None = None,
) -> Trained:
    """With `backgrounds`, speaker-adaptive training sees the features through their transforms."""
    schedule = Schedule.of(stage, int(data.lengths.sum()))
    if before is None:
        trained = _monophones(stage, schedule, data, workers)
    else:
        trained = _triphones(stage, schedule, data, before, _space(stage, data, before, workers, backgrounds))
    failed, model = len(trained.unaligned(data)), trained.model
    sizes = (model.hmms.pdf_count, len(model.gmm.weights), len(data.chosen) - failed, failed)
    log.info("%d pdfs and %d Gaussians; %d utterances aligned, %d did not", *sizes)
    return trained


def _monophones(stage: Stage, schedule: Schedule, data: TrainingSet, workers: Workers) -> Trained:
    part = data if stage.last else data.shortest(MONOPHONE_FRAMES)
    hmms, projection = Hmms.monophones(data.phones()), with_deltas(data.features.frames.shape[1])
    space = Space(data.features, part.chosen, projection, workers)
    alignment = equal_alignment(*part.spelt(hmms.phones, trusting=True), space.features.bounds, hmms)
    aligner = part.aligner(hmms, workers, trusting=True)
    gmm, _ = run_em(space, hmms, alignment, aligner, schedule, starting_pdfs(hmms, data.events))
    alignment = data.aligner(hmms, workers)(data.features.project(projection, workers, data.chosen), gmm)
    require_aligned(alignment)
    rounds = [aligned_labels(data, alignment, hmms)] if hmms.phones.events else []
    return Trained(AcousticModel(hmms.with_transitions_from(alignment), gmm, projection), alignment, rounds)


def _triphones(stage: Stage, schedule: Schedule, data: TrainingSet, before: Trained, space: Space) -> Trained:
    visits = Visits.of(before.alignment, space.features.bounds, before.model.hmms)
    hmms = tie_states(visits, space.features.frames, before.model.hmms.phones, schedule.leaves)
    aligner, rounds = data.aligner(hmms, space.workers), list(before.rounds)

    def align(features: Features, gmm: Gmm) -> Ints:
        alignment = aligner(features, gmm)
        require_aligned(alignment)
        if hmms.phones.events:
            rounds.append(aligned_labels(data, alignment, hmms))
        return alignment

    gmm, alignment = run_em(space, hmms, visits.alignment(hmms), align, schedule)
    if not stage.last:
        alignment = align(space.features, gmm)
    unadapted = _unadapted(space, hmms, gmm, alignment) if isinstance(space, SpeakerSpace) else None
    return Trained(
        AcousticModel(hmms.with_transitions_from(alignment), gmm, space.projection, unadapted),
        alignment,
        rounds,
    )


def _space(
    stage: Stage, data: TrainingSet, before: Trained, workers: Workers, backgrounds: Followed | None
) -> Space:
    model, alignment = before.model, before.alignment
    if stage.name == "lda_mllt":
        classes = np.where(model.hmms.is_speech, model.hmms.pdf, -1)[alignment]
        projection = lda_projection(data.features, data.chosen, bounds_of(data.lengths), classes, workers)
        return MlltSpace(data.features, data.chosen, projection, workers)
    if stage.name == "sat":
        space = SpeakerSpace(data.features, data.chosen, model.projection, workers, backgrounds)
        space.adapt(model.hmms, model.gmm, alignment)
        return space
    return Space(data.features, data.chosen, model.projection, workers)


def _unadapted(space: Space, hmms: Hmms, gmm: Gmm, alignment: Ints) -> Gmm:
    """The same Gaussians, each re-estimated on its frames as they were before the speakers' transforms."""
    moments = count(gmm, space.features, space.unadapted, hmms.pdf[alignment], space.workers)
    return reestimate(gmm, moments, SMOOTHING, min_count=0)
