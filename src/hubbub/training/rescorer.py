"""Training the network whose scores are mixed into the lattices."""

from dataclasses import replace
from functools import partial

import numpy as np

from hubbub.arrays import Floats
from hubbub.passes import Pass
from hubbub.training.em import TrainingPass
from hubbub.training.settings import Rescorer
from hubbub.training.state import TrainingSpeech, TrainingState


def rescorer_passes(settings: Rescorer) -> list[TrainingPass]:
    return [Pass(partial(_train_rescorer, settings))]


def _train_rescorer(settings: Rescorer, speech: TrainingSpeech, state: TrainingState) -> None:
    from hubbub.training.network import LabelledUtterance, LayerShape, NetworkRecipe, train_network  # PyTorch

    hidden = [LayerShape(512, (-8, -4, -2, 0, 2, 4, 8)), LayerShape(512), LayerShape(384), LayerShape(160)]
    recipe = NetworkRecipe(hidden, chunk=8, batch=1024, rate=3e-3)
    features = speech.features(state)
    pdfs = state.pdfs
    data = [
        LabelledUtterance(partial(_rows, features[n]), pdfs[features.span(n), None])
        for n in range(len(features))
        if (pdfs[features.span(n)] >= 0).any()
    ]
    count = state.model.hmms.pdf_count
    network, state.curve = train_network(
        recipe, data, count, settings.passes / speech.data.copies, speech.workers
    )
    # Less the log-priors, the outputs are log-likelihoods, up to a constant for each frame.
    network.layers[-1].biases[:] -= np.log(np.bincount(pdfs[pdfs >= 0], minlength=count) + 10)
    state.model = replace(state.model, network=network)


def _rows(frames: Floats, first: int, end: int) -> Floats:
    return frames[first:end]
