"""Training one stage from the one before it."""

import logging
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from hubbub.acoustic.gmm import Gmm
from hubbub.acoustic.hmm import Hmms, Visits
from hubbub.acoustic.model import AcousticModel
from hubbub.arrays import Ints, bounds_of
from hubbub.frontend.projections import for_lda, with_deltas
from hubbub.team import Team
from hubbub.training.data import TrainingSet
from hubbub.training.em import Fitted, require_aligned, run_em, unadapted_mixtures
from hubbub.training.events import aligned_labels, starting_pdfs
from hubbub.training.flat_start import equal_alignment
from hubbub.training.map import adapt_mixtures
from hubbub.training.network import train_network
from hubbub.training.schedule import Schedule
from hubbub.training.settings import FillerModels, Map, Refinement, Rescorer, Stage
from hubbub.training.spaces import Followed, MlltSpace, Space, SpeakerSpace, lda_statistics
from hubbub.training.syllables import add_fillers
from hubbub.training.trained import Trained
from hubbub.training.tying import tie_states
from hubbub.workers import Workers

log = logging.getLogger(__name__)

MONOPHONE_FRAMES = 200_000
"""Monophones that only start a recipe learn from this much, in the shortest utterances."""
LDA_DIM = 40


@dataclass(frozen=True)
class Trainer:
    data: TrainingSet
    workers: Workers
    team: Team = Team()
    backgrounds: Followed | None = None
    """Speaker-adaptive training sees the features through their transforms."""
    keywords: Collection[str] = ()
    """The words that fillers do not learn from."""

    def __call__(self, stage: Stage | Refinement, before: Trained | None) -> Trained:
        whole, (utterances, frames) = self.data, self.data.part_of(self.team)
        backgrounds = self.backgrounds and replace(
            self.backgrounds, timeline=self.backgrounds.timeline[frames]
        )
        own = replace(self, data=replace(whole, chosen=whole.chosen[utterances]), backgrounds=backgrounds)
        before = before and before.of_part(utterances, frames)
        if isinstance(stage, Stage):
            schedule = Schedule.of(stage, int(whole.lengths.sum()))
            trained = (
                own._triphones(stage, schedule, before) if before else own._monophones(stage, schedule, whole)
            )
        else:
            assert before
            trained = own._refined(stage, before, whole)
        trained = trained.joined(self.team)
        failed, model = len(trained.unaligned(whole)), trained.model
        sizes = (model.hmms.pdf_count, len(model.gmm.weights), len(whole.chosen) - failed, failed)
        log.info("%d pdfs and %d Gaussians; %d utterances aligned, %d did not", *sizes)
        return trained

    def _monophones(self, stage: Stage, schedule: Schedule, whole: TrainingSet) -> Trained:
        data, workers = self.data, self.workers
        hmms, projection = Hmms.monophones(whole.phones()), with_deltas(data.frontend)

        def fit(part: TrainingSet, team: Team) -> Fitted:
            space = Space(data.features, part.chosen, projection, workers, team)
            start = equal_alignment(*part.spelt(hmms.phones, trusting=True), space.features.bounds, hmms)
            aligner = part.aligner(hmms, workers, trusting=True)

            def realign(iteration: int, gmm: Gmm) -> Ints:
                return team.keep(f"alignment{iteration}", partial(aligner, space.features, gmm))

            return run_em(space, hmms, start, schedule, realign, starting_pdfs(hmms, data.material.events))

        if stage.last:
            gmm, _, curve = fit(data, self.team)
        else:  # Little enough for each member to do it all.
            gmm, _, curve = self.team.keep("start", partial(fit, whole.shortest(MONOPHONE_FRAMES), Team()))
        alignment = self.team.keep(
            "alignment",
            lambda: data.aligner(hmms, workers)(data.features.project(projection, workers, data.chosen), gmm),
        )
        rounds = [aligned_labels(data, alignment, hmms)] if hmms.phones.events else []
        return Trained(AcousticModel(self._timed(hmms, alignment), gmm, projection), alignment, rounds, curve)

    def _triphones(self, stage: Stage, schedule: Schedule, before: Trained) -> Trained:
        space, phones = self._space(stage, before), before.model.hmms.phones
        visits = Visits.of(before.alignment, space.features.bounds, before.model.hmms)
        growing = partial(tie_states, visits, space, phones, schedule.leaves, stage.questions)
        hmms = Hmms.untrained(phones, self.team.keep("tree", growing))
        aligner, rounds = self.data.aligner(hmms, self.workers), list(before.rounds)

        def realign(iteration: int, gmm: Gmm) -> Ints:
            alignment = self.team.keep(f"alignment{iteration}", partial(aligner, space.features, gmm))
            if phones.events:
                rounds.append(aligned_labels(self.data, alignment, hmms))
            return alignment

        gmm, alignment, curve = run_em(space, hmms, visits.alignment(hmms), schedule, realign)
        if not stage.last:
            alignment = realign(schedule.iterations, gmm)
        unadapted = unadapted_mixtures(space, gmm, hmms.pdf[alignment])
        model = AcousticModel(self._timed(hmms, alignment), gmm, space.projection, unadapted)
        return Trained(model, alignment, rounds, curve)

    def _refined(self, stage: Refinement, before: Trained, whole: TrainingSet) -> Trained:
        model, alignment, data = before.model, before.alignment, self.data
        space = self._space_of(model.projection, adaptive=bool(model.unadapted))
        if not len(alignment):
            aligning = partial(
                data.aligner(model.hmms, self.workers), space.unadapted, model.unadapted or model.gmm
            )
            alignment = self.team.keep("alignment", aligning)
        if isinstance(space, SpeakerSpace):
            space.adapt(model.hmms, model.gmm, alignment, model.unadapted)
            space.adapt(model.hmms, model.gmm, alignment)
        match stage:
            case Map():
                model = adapt_mixtures(model, space, alignment, whole.groups(stage.column, data.chosen))
            case Rescorer():
                passes = stage.passes / data.copies
                network, curve = train_network(space, model.hmms.pdf[alignment], model.hmms.pdf_count, passes)
                return Trained(replace(model, network=network), alignment, before.rounds, curve)
            case FillerModels():
                model = add_fillers(model, space, alignment, data, self.keywords, stage.vowels)
        return Trained(model, alignment, before.rounds)

    def _space(self, stage: Stage, before: Trained) -> Space:
        data, model, alignment = self.data, before.model, before.alignment
        if stage.name == "lda_mllt":
            classes = np.where(model.hmms.is_speech, model.hmms.pdf, -1)[alignment]
            heard = (data.features, data.chosen, bounds_of(data.lengths), classes, model.hmms.pdf_count)
            statistics = self.team.total("lda", partial(lda_statistics, *heard, self.workers))
            projection = statistics.projection(LDA_DIM, for_lda(data.frontend))
            return MlltSpace(data.features, data.chosen, projection, self.workers, self.team)
        space = self._space_of(model.projection, adaptive=stage.name == "sat")
        space.adapt(model.hmms, model.gmm, alignment)
        return space

    def _space_of(self, projection: np.ndarray, *, adaptive: bool) -> Space:
        shape = (self.data.features, self.data.chosen, projection, self.workers, self.team)
        return SpeakerSpace(*shape, self.backgrounds) if adaptive else Space(*shape)

    def _timed(self, hmms: Hmms, alignment: Ints) -> Hmms:
        counts = self.team.total("transitions", lambda: np.bincount(alignment, minlength=len(hmms.pdf)))
        require_aligned(counts[1:])
        return hmms.with_transitions(counts)
