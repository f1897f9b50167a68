"""Mixtures that have not heard some of the training speech, and so fit it as they would new speech."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import reduce
from operator import add

import numpy as np

from hubbub.acoustic.accumulator import GmmAccumulator
from hubbub.acoustic.gmm import Gmm
from hubbub.acoustic.model import AcousticModel
from hubbub.acoustic.update import reestimate
from hubbub.frontend.features import Features
from hubbub.training.data import TrainingSet
from hubbub.training.em import SMOOTHING, accumulate_gmm
from hubbub.training.stages import estimate_transforms, first_state
from hubbub.training.state import TrainingSpeech
from hubbub.training.trained import TrainedStage
from hubbub.workers import Workers


def held_out_models(
    trained: TrainedStage, data: TrainingSet, folds: Sequence[Collection[str]], workers: Workers
) -> Iterator[AcousticModel]:
    """For each fold of utterance ids, the model re-estimated on all the other speech. The tree stays."""
    speech = TrainingSpeech(data, workers)
    state = first_state(speech, trained)
    estimate_transforms(speech, state)
    model = state.model
    numbers = {utterance: n for n, fold in enumerate(folds) for utterance in fold}
    fold_of_frame = np.repeat(
        [numbers.get(data.utterances[n].id, len(folds)) for n in data.chosen], data.lengths
    )
    adapted = speech.features(state)

    def without_each_fold(counted: Features) -> Iterator[Gmm]:
        parts: list[GmmAccumulator] = [
            accumulate_gmm(model.gmm, adapted, counted, np.where(fold_of_frame == n, state.pdfs, -1), workers)
            for n in range(len(folds) + 1)
        ]
        for n in range(len(folds)):
            yield reestimate(model.gmm, reduce(add, [*parts[:n], *parts[n + 1 :]]), SMOOTHING, min_count=0)

    for gmm, unadapted in zip(
        without_each_fold(adapted), without_each_fold(speech.unadapted(state)), strict=True
    ):
        yield replace(model, gmm=gmm, alignment_gmm=model.alignment_gmm and unadapted)
