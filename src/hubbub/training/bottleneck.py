"""Training the network that turns an encoder's states into features."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from hubbub.frontend.bottleneck import FRAMES_PER_STATE
from hubbub.frontend.settings import FRAME_SECONDS, Bottleneck
from hubbub.frontend.states import EncoderStates
from hubbub.training.data import TrainingSet
from hubbub.training.network import (
    LabelledUtterance,
    LayerShape,
    NetworkRecipe,
    TrainedNetwork,
    train_network,
)
from hubbub.training.trained import TrainedStage
from hubbub.workers import Workers

HIDDEN = (LayerShape(384), LayerShape(384, (-1, 0, 1)))
"""The states hold their context already. A deeper network did worse on dev."""


def train_bottleneck(
    settings: Bottleneck,
    data: TrainingSet,
    states: Sequence[EncoderStates],
    aligned: TrainedStage,
    workers: Workers,
) -> TrainedNetwork:
    """`states` has those of each part that `data` pools. The targets are the pdfs of the alignment."""
    readers = [(part, n) for part in states for n in range(len(part.bounds) - 1)]
    hmms = aligned.model.hmms
    utterances = []
    for chosen, span in zip(data.chosen, data.spans, strict=True):
        part, n = readers[chosen]
        pdfs = np.full(part.length(n) * FRAMES_PER_STATE, -1, np.int32)
        known = hmms.pdf[aligned.alignment[span]][: len(pdfs)]
        pdfs[: len(known)] = known
        if (pdfs >= 0).any():
            utterances.append(LabelledUtterance(partial(part.read, n), pdfs.reshape(-1, FRAMES_PER_STATE)))
    recipe = NetworkRecipe(
        HIDDEN, chunk=16, batch=1024, rate=2e-3, bottleneck=settings.dim, dropout=0.15, input_dropout=0.1
    )
    hours = data.frame_count * FRAME_SECONDS / 3600
    epochs = settings.passes / data.copies if settings.passes else usual_epochs(hours)
    return train_network(recipe, utterances, hmms.pdf_count, epochs, workers)


def usual_epochs(hours: float) -> float:
    """Four for four hours of speech. The number of updates grows with the square root of the speech."""
    return float(np.clip(8 / np.sqrt(hours), 1, 16))
