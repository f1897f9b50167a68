"""Training the network to tell each frame's pdf, by cross-entropy and Adam."""

import logging
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hubbub.acoustic.network import OFFSETS, Network, inputs
from hubbub.arrays import Floats, Ints
from hubbub.passes import Pass
from hubbub.progress import progress
from hubbub.training.em import TrainingPass
from hubbub.training.settings import Rescorer
from hubbub.training.state import TrainingSpeech, TrainingState
from hubbub.workers import Workers

log = logging.getLogger(__name__)

HIDDEN = (512, 512, 384, 160)
BATCH = 1024
RATE = 3e-3
"""At its highest. It rises over the first steps, and then falls to zero."""
_PARTS = (
    2  # Of a batch, each for one thread. A fixed number keeps the result the same on any number of cores.
)
_CHECKPOINTS = 20


class _Adam(NamedTuple):
    """All the parameters in one vector, with the running means of their gradients and of those squared."""

    parameters: Floats
    mean: Floats
    square: Floats


def network_passes(settings: Rescorer) -> list[TrainingPass]:
    def train(speech: TrainingSpeech, state: TrainingState) -> None:
        frames = speech.features(state).frames
        epochs = settings.passes / speech.data.copies
        network, state.curve = train_network(
            frames, state.pdfs, state.model.hmms.pdf_count, epochs, speech.workers
        )
        state.model = replace(state.model, network=network)

    return [Pass(train)]


def train_network(
    frames: Floats, pdfs: Ints, count: int, passes: float, workers: Workers
) -> tuple[Network, list[float]]:
    """`pdfs` has one below `count` for each frame, or -1. Also returns the curve of the log-posterior."""
    aligned = np.flatnonzero(pdfs >= 0).astype(np.uint32)
    sample = frames[:: len(frames) // 100_000 + 1]
    centre, scale = np.tile(sample.mean(axis=0), len(OFFSETS)), np.tile(1 / sample.std(axis=0), len(OFFSETS))
    sizes, steps = (len(centre), *HIDDEN, count), max(round(passes * len(aligned) / BATCH), _CHECKPOINTS)
    np.random.default_rng(0).shuffle(aligned)

    def gradient(network: Network, at: Ints) -> tuple[Floats, float]:
        return _gradient(network, (inputs(frames, at) - centre) * scale, pdfs[at])

    def descend(adam: _Adam, part: Ints) -> tuple[_Adam, float]:
        (parameters, mean, square), network, total = adam, _layers(adam.parameters, sizes), 0.0
        for step in part.tolist():
            batch = aligned.take(np.arange(step * BATCH, (step + 1) * BATCH), mode="wrap").astype(np.int64)
            slopes, fits = zip(*workers.map(partial(gradient, network), np.split(batch, _PARTS)), strict=True)
            slope, total = sum(slopes), total + sum(fits)
            mean += 0.1 * (slope - mean)
            square += max(0.005, 1 / (step + 1)) * (slope * slope - square)
            parameters -= (
                RATE * min(20 * (step + 1) / steps, 1 - step / steps) * mean / (np.sqrt(square) + 1e-5)
            )
        return adam, total / len(part) / BATCH

    adam, curve = _start(sizes), []
    for n, part in enumerate(progress(np.array_split(np.arange(steps), _CHECKPOINTS), _CHECKPOINTS, "parts")):
        adam, fit = descend(adam, part)
        log.debug("part %d: log-posterior %.3f", n, fit)
        curve.append(fit)
    network = _layers(adam.parameters, sizes)
    network.weights[0] *= scale
    network.biases[0] -= network.weights[0] @ centre
    network.biases[-1] -= np.log(
        np.bincount(pdfs[aligned], minlength=count) + 10
    )  # From posteriors to likelihoods.
    return network, curve


def _layers(parameters: Floats, sizes: tuple[int, ...]) -> Network:
    """Views of the one vector."""
    shapes = [(after, before) for before, after in pairwise(sizes)]
    parts = np.split(parameters, np.cumsum([*(a * b for a, b in shapes), *sizes[1:-1]]))
    return Network(
        [part.reshape(shape) for part, shape in zip(parts, shapes, strict=False)], parts[len(shapes) :]
    )


def _start(sizes: tuple[int, ...]) -> _Adam:
    adam = _Adam(*np.zeros((3, sum((before + 1) * after for before, after in pairwise(sizes))), np.float32))
    random = np.random.default_rng(0)
    for weights in _layers(adam.parameters, sizes).weights:
        weights[:] = random.normal(0, weights.shape[1] ** -0.5, weights.shape)
    return adam


def _gradient(network: Network, values: Floats, pdfs: Ints) -> tuple[Floats, float]:
    """Of the summed cross-entropy, laid out as the parameters are, and the summed log-posterior."""
    layers, rows = network.hidden(values), np.arange(len(pdfs))
    error = layers[-1] @ network.weights[-1].T
    error += network.biases[-1]
    error -= error.max(axis=1, keepdims=True)
    np.exp(np.maximum(error, -40, out=error), out=error)  # Smaller numbers would slow the processor.
    error /= error.sum(axis=1, keepdims=True)
    fit = float(np.log(error[rows, pdfs]).sum())
    error[rows, pdfs] -= 1
    weights, biases = list[Floats](), list[Floats]()
    for n in reversed(range(len(layers))):
        weights.insert(0, (error.T @ layers[n]).ravel())
        biases.insert(0, error.sum(axis=0))
        if n:
            error = error @ network.weights[n]
            error *= layers[n] > 0
    return np.concatenate([*weights, *biases]), fit
