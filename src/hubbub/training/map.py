"""Maximum a posteriori adaptation of the mixtures: to a new corpus, or to each group of speakers."""

from dataclasses import replace

import numpy as np

from hubbub.acoustic.accumulator import GmmAccumulator
from hubbub.acoustic.gmm import Gmm
from hubbub.acoustic.model import Mixtures
from hubbub.acoustic.update import gmm_from_accumulator
from hubbub.passes import Pass
from hubbub.training.em import TrainingPass, accumulate_gmm
from hubbub.training.state import TrainingSpeech, TrainingState

PRIOR_FRAMES = 20.0
"""The weight of what an average Gaussian was before."""
ITERATIONS = 2
_EVERYONE = ""


def map_passes(column: str | None) -> list[TrainingPass]:
    """For each value of a metadata `column` or, without one, for the model's own mixtures."""

    def group_masks(speech: TrainingSpeech) -> dict[str, np.ndarray]:
        chosen = speech.data.chosen
        return speech.whole.groups(column, chosen) if column else {_EVERYONE: np.ones(len(chosen), bool)}

    def start(speech: TrainingSpeech, state: TrainingState) -> None:
        state.model = replace(state.model, groups=dict.fromkeys(group_masks(speech), state.model.mixtures))

    def accumulate(speech: TrainingSpeech, state: TrainingState) -> np.ndarray:
        """[groups, adapted and unadapted features] of accumulators."""
        adapted = speech.features(state)
        counted = [adapted, speech.unadapted(state)] if state.model.alignment_gmm else [adapted]
        table = np.empty((len(state.model.groups), len(counted)), object)
        for row, (name, in_group) in zip(table, group_masks(speech).items(), strict=True):
            pdfs = np.where(np.repeat(in_group, adapted.lengths), state.pdfs, -1)
            gmm = state.model.groups[name].gmm
            row[:] = [accumulate_gmm(gmm, adapted, features, pdfs, speech.workers) for features in counted]
        return table

    def update(_: TrainingSpeech, state: TrainingState, table: np.ndarray) -> None:
        gmm, alignment_gmm = state.model.mixtures
        groups = {
            name: Mixtures(map_update(gmm, row[0]), alignment_gmm and map_update(alignment_gmm, row[1]))
            for name, row in zip(state.model.groups, table, strict=True)
        }
        state.model = replace(state.model, groups=groups)

    def finish(_: TrainingSpeech, state: TrainingState) -> None:
        if not column:
            gmm, alignment_gmm = state.model.groups[_EVERYONE]
            state.model = replace(state.model, gmm=gmm, alignment_gmm=alignment_gmm, groups={})

    return [Pass(start), *[Pass(accumulate, update)] * ITERATIONS, Pass(finish)]


def map_update(prior: Gmm, accumulator: GmmAccumulator) -> Gmm:
    imagined = PRIOR_FRAMES * prior.weights * np.diff(prior.bounds)[prior.pdf]
    return gmm_from_accumulator(prior, accumulator + GmmAccumulator.drawn_from(prior, imagined))
