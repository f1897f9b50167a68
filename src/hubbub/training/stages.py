"""Each stage of training as a list of passes, from the stage before it."""

import logging
from dataclasses import replace
from functools import partial, reduce
from typing import Any

import numpy as np

from hubbub.acoustic.gmm import Gmm
from hubbub.acoustic.hmm import Hmms
from hubbub.acoustic.model import AcousticModel
from hubbub.passes import Pass, run_alone
from hubbub.training.boundaries import refine_boundaries
from hubbub.training.data import TrainingSet
from hubbub.training.em import (
    ALIGNMENT_MODEL,
    TrainingPass,
    gmm_pass,
    realign,
    realign_trusting_marks,
    require_aligned,
)
from hubbub.training.flat_start import flat_start
from hubbub.training.map import map_passes
from hubbub.training.mismatch import FIND_MISMATCHES
from hubbub.training.rescorer import rescorer_passes
from hubbub.training.schedule import Schedule
from hubbub.training.settings import FillerModels, Map, Refinement, Rescorer, Stage
from hubbub.training.state import TrainingSpeech, TrainingState
from hubbub.training.syllables import filler_passes
from hubbub.training.trained import TrainedStage
from hubbub.training.transforms import LDA, MLLT, estimate_fmllr
from hubbub.training.tying import tree_pass
from hubbub.workers import Workers

log = logging.getLogger(__name__)

MONOPHONE_FRAMES = 200_000
"""Monophones that only start a recipe learn from this much, in the shortest utterances."""


def train_stage(
    stage: Stage | Refinement, data: TrainingSet, before: TrainedStage | None, workers: Workers
) -> TrainedStage:
    """In this process alone."""
    speech = TrainingSpeech(data, workers)
    return result_of(run_alone(passes_of(stage, data.frame_count), speech, first_state(speech, before)))


def passes_of(stage: Stage | Refinement, frames: int) -> list[TrainingPass]:
    """The training set's `frames` set the model's size, but never the number of passes."""
    match stage:
        case Stage(name="mono"):
            first = (
                _monophone_passes(Schedule.of(stage, frames)) if stage.last else [Pass(_train_on_shortest)]
            )
            passes = [*first, Pass(realign), FIND_MISMATCHES]
        case Stage():
            passes = _triphone_passes(stage, Schedule.of(stage, frames))
        case Map():
            passes = [*_BEFORE_REFINING, *map_passes(stage.column)]
        case Rescorer():
            passes = [*_BEFORE_REFINING, *rescorer_passes(stage)]
        case FillerModels():
            passes = [*_BEFORE_REFINING, *filler_passes(stage.vowels)]
    return [*passes, Pass(_hand_in, partial(_collect, transitions=isinstance(stage, Stage)))]


def first_state(speech: TrainingSpeech, before: TrainedStage | None) -> TrainingState:
    if before:
        labels = [labels[speech.utterances] for labels in before.event_labels]
        return TrainingState(
            before.model, np.array(before.alignment[speech.frames]), labels, before.mismatched
        )
    hmms = Hmms.monophones(speech.whole.phones())
    projection = speech.data.extractor.delta_projection()
    model = AcousticModel(hmms, Gmm.standard(hmms.pdf_count, len(projection)), projection)
    return TrainingState(model, np.zeros(0, np.int32))


def result_of(state: TrainingState) -> TrainedStage:
    projection = reduce(lambda inner, rotation: rotation @ inner, state.rotations, state.model.projection)
    return TrainedStage(
        replace(state.model, projection=projection),
        state.alignment,
        state.event_labels,
        state.curve,
        state.mismatched,
    )


def _monophone_passes(schedule: Schedule) -> list[TrainingPass]:
    passes: list[TrainingPass] = [Pass(flat_start)]
    for iteration in range(schedule.iterations):
        if iteration in schedule.realign:
            passes.append(Pass(realign_trusting_marks))
        passes.append(gmm_pass(schedule, iteration))
    return passes


def _train_on_shortest(speech: TrainingSpeech, state: TrainingState) -> None:
    """It is little enough for each shard to do it all."""
    passes = _monophone_passes(Schedule.of(Stage("mono"), speech.whole.frame_count))
    run_alone(passes, TrainingSpeech(speech.whole.shortest(MONOPHONE_FRAMES), speech.workers), state)


def _triphone_passes(stage: Stage, schedule: Schedule) -> list[TrainingPass]:
    passes: list[TrainingPass] = []
    if stage.name == "lda_mllt":
        passes.append(LDA)
    if stage.name == "sat":
        passes.append(Pass(estimate_fmllr))
    passes.append(tree_pass(schedule.leaves, stage.questions))
    refining: list[TrainingPass] = [Pass(refine_boundaries)] if stage.refine_boundaries else []
    for iteration in range(schedule.iterations):
        if iteration in schedule.realign:
            passes.append(Pass(realign))
            if not stage.last or iteration == schedule.realign[0]:  # The last mixtures settle freely.
                passes += refining
        if iteration in schedule.adapt:
            passes.append(MLLT if stage.name == "lda_mllt" else Pass(estimate_fmllr))
        passes.append(gmm_pass(schedule, iteration))
    if not stage.last:
        passes += [Pass(realign), *refining]
    if stage.name == "sat":
        passes.append(ALIGNMENT_MODEL)
    return passes


def _check_for_stored_model(speech: TrainingSpeech, state: TrainingState) -> Any:
    """It may fit this speech too badly to tell wrong words from right ones, so new monophones judge."""
    if len(state.alignment):
        return None
    judge = first_state(speech, None)
    _train_on_shortest(speech, judge)
    realign(speech, judge)
    mismatched = FIND_MISMATCHES.accumulate(speech, judge)
    state.alignment = speech.align(state, state.model.speaker_independent_gmm)
    return mismatched


def estimate_transforms(speech: TrainingSpeech, state: TrainingState) -> None:
    """No model comes with its speakers' transforms."""
    if state.model.alignment_gmm:
        estimate_fmllr(speech, state)
        estimate_fmllr(speech, state)


_BEFORE_REFINING = (Pass(_check_for_stored_model, FIND_MISMATCHES.update), Pass(estimate_transforms))


def _hand_in(_: TrainingSpeech, state: TrainingState) -> list[TrainedStage]:
    return [TrainedStage(state.model, state.alignment, state.event_labels)]


def _collect(
    speech: TrainingSpeech, state: TrainingState, shards: list[TrainedStage], *, transitions: bool
) -> None:
    """From here on the state covers the whole training set."""
    state.alignment = np.concatenate([shard.alignment for shard in shards])
    rounds = zip(*(shard.event_labels for shard in shards), strict=True)
    state.event_labels = [[labels for part in parts for labels in part] for parts in rounds]
    hmms = state.model.hmms
    if transitions:
        counts = np.bincount(state.alignment, minlength=len(hmms.pdf))
        require_aligned(counts[1:])
        state.model = replace(state.model, hmms=hmms.with_transitions(counts))
    failed = len(result_of(state).unaligned(speech.whole))
    log.info(
        "%d pdfs and %d Gaussians; %d utterances aligned, %d did not",
        hmms.pdf_count,
        len(state.model.gmm.weights),
        len(speech.whole.chosen) - failed,
        failed,
    )
