"""Training a network to tell each frame's pdf, by cross-entropy, in PyTorch."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from hubbub.arrays import Floats, Ints
from hubbub.network import Layer, Network, delayed
from hubbub.progress import progress
from hubbub.workers import Workers

log = logging.getLogger(__name__)

_PARTS = 2
"""Of a batch, each for one thread. A fixed number keeps the result the same on any number of cores."""
_CURVE_POINTS = 20
_SAMPLE_FRAMES = 20_000
"""The inputs' mean and deviation come from about so many."""


class LayerShape(NamedTuple):
    outputs: int
    offsets: tuple[int, ...] = (0,)


def cross_entropy(logits: Tensor, labels: Tensor) -> Tensor:
    return functional.cross_entropy(logits, labels, reduction="sum")


@dataclass(frozen=True)
class NetworkRecipe:
    hidden: Sequence[LayerShape]
    """Rectified layers."""
    chunk: int
    """The input frames in a row that make one example. They share the work on their context."""
    batch: int
    """Input frames."""
    rate: float
    """The learning rate at its highest. It rises over the first steps, and then falls to zero."""
    bottleneck: int | None = None
    """The values of a linear layer before the softmax, for each labelled frame."""
    dropout: float = 0.0
    input_dropout: float = 0.0
    """Of whole dimensions, for all the frames of a chunk."""
    loss: Callable[[Tensor, Tensor], Tensor] = cross_entropy
    """Of the outputs and the labels of some frames, summed over them."""

    @property
    def reach(self) -> int:
        return sum(shape.offsets[-1] for shape in self.hidden)


class LabelledUtterance(NamedTuple):
    read: Callable[[int, int], Floats]
    """Its input frames, from one up to another: [frames, dim]."""
    pdfs: Ints
    """[frames, labels]. An input frame may span several labelled frames. -1 is no label."""


class TrainedNetwork(NamedTuple):
    network: Network
    """Up to its bottleneck or, without one, up to the logits of the pdfs."""
    curve: list[float]
    """The log-posterior per labelled frame, as training went on."""


def train_network(
    recipe: NetworkRecipe, data: Sequence[LabelledUtterance], pdf_count: int, epochs: float, workers: Workers
) -> TrainedNetwork:
    torch.set_num_threads(1)
    model = _Model(recipe, data, pdf_count)
    frames = sum(len(utterance.pdfs) for utterance in data)
    steps = max(round(epochs * frames / recipe.batch), _CURVE_POINTS)
    optimiser = torch.optim.Adam(model.parameters, fused=True)
    chunks = _shuffled_chunks(data, recipe.chunk)
    fits = []
    for step in progress(range(steps), steps, "batches"):
        parts = [[next(chunks) for _ in range(recipe.batch // recipe.chunk // _PARTS)] for _ in range(_PARTS)]
        results = list(workers.map(partial(model.gradients, step), enumerate(parts)))
        for n, parameter in enumerate(model.parameters):
            parameter.grad = results[0].gradients[n]
            for other in results[1:]:
                parameter.grad += other.gradients[n]
        optimiser.param_groups[0]["lr"] = recipe.rate * min(20 * (step + 1) / steps, 1 - step / steps)
        optimiser.step()
        fits.append(np.mean([result.log_posterior for result in results]))
    curve = [float(part.mean()) for part in np.array_split(np.array(fits), _CURVE_POINTS)]
    log.info("the network's loss fell from %.2f to %.2f", -curve[0], -curve[-1])
    return TrainedNetwork(model.network(), curve)


class _Chunk(NamedTuple):
    utterance: LabelledUtterance
    first: int
    """Its first frame. It may reach past either end of the utterance."""


class _Gradients(NamedTuple):
    gradients: Sequence[Tensor]
    log_posterior: float


def _shuffled_chunks(data: Sequence[LabelledUtterance], length: int) -> Iterator[_Chunk]:
    """Without end. Each epoch cuts the utterances at other places."""
    random = np.random.default_rng(0)
    while True:
        firsts = [np.arange(-random.integers(length // 2 + 1), len(each.pdfs), length) for each in data]
        owners = np.repeat(np.arange(len(data)), list(map(len, firsts)))
        for owner, first in random.permutation(np.column_stack([owners, np.concatenate(firsts)])):
            yield _Chunk(data[owner], int(first))


class _Model:
    def __init__(self, recipe: NetworkRecipe, data: Sequence[LabelledUtterance], pdf_count: int) -> None:
        self.recipe = recipe
        sample = data[:: len(data) * 50 // _SAMPLE_FRAMES + 1]
        middles = [len(each.pdfs) // 2 for each in sample]
        inputs = np.concatenate(
            [
                each.read(max(at - 25, 0), min(at + 25, len(each.pdfs)))
                for each, at in zip(sample, middles, strict=True)
            ],
            dtype=np.float32,
        )
        self.mean = torch.tensor(inputs.mean(axis=0))
        self.scale = torch.tensor(1 / np.maximum(inputs.std(axis=0), 1e-3))
        self.shapes = list(recipe.hidden)
        if recipe.bottleneck:
            self.shapes.append(LayerShape(recipe.bottleneck * data[0].pdfs.shape[1]))
        widths = [inputs.shape[1], *(shape.outputs for shape in self.shapes)]
        sizes = [
            (shape.outputs, width * len(shape.offsets))
            for shape, width in zip(self.shapes, widths, strict=False)
        ]
        sizes.append((pdf_count, recipe.bottleneck or widths[-1]))
        self.shapes.append(LayerShape(pdf_count))
        random = torch.Generator().manual_seed(0)
        self.weights = [
            (torch.randn(size, generator=random) * size[1] ** -0.5).requires_grad_() for size in sizes
        ]
        self.biases = [torch.zeros(outputs, requires_grad=True) for outputs, _ in sizes]
        self.parameters = [*self.weights, *self.biases]

    def gradients(self, step: int, part: tuple[int, Sequence[_Chunk]]) -> _Gradients:
        recipe = self.recipe
        number, chunks = part
        random = torch.Generator().manual_seed(step * _PARTS + number)
        values = torch.stack([self._inputs(chunk) for chunk in chunks]).float().sub_(self.mean)
        values *= self.scale * _dropout_mask(values[:, :1], recipe.input_dropout, random)
        for n, shape in enumerate(self.shapes[:-1]):
            if len(shape.offsets) > 1:
                values = torch.cat(delayed(values, shape.offsets), dim=-1)
            values = functional.linear(values, self.weights[n], self.biases[n])
            if n < len(recipe.hidden):
                values = values.relu() * _dropout_mask(values, recipe.dropout, random)
        pdfs = torch.from_numpy(np.concatenate([self._labels(chunk) for chunk in chunks]).ravel())
        labelled = pdfs >= 0
        logits = functional.linear(values.reshape(len(pdfs), -1)[labelled], self.weights[-1], self.biases[-1])
        loss = recipe.loss(logits, pdfs[labelled])
        gradients = torch.autograd.grad(loss / len(pdfs), self.parameters)
        return _Gradients(gradients, -loss.item() / max(len(logits), 1))

    def network(self) -> Network:
        """With the normalisation of the inputs taken into its first layer."""
        layers = [
            Layer(weights.detach().numpy(), biases.detach().numpy(), shape.offsets)
            for weights, biases, shape in zip(self.weights, self.biases, self.shapes, strict=True)
        ]
        weights, biases, offsets = layers[0]
        weights = weights * np.tile(self.scale.numpy(), len(offsets))
        layers[0] = Layer(weights, biases - weights @ np.tile(self.mean.numpy(), len(offsets)), offsets)
        return Network(layers[:-1] if self.recipe.bottleneck else layers)

    def _inputs(self, chunk: _Chunk) -> Tensor:
        reach = self.recipe.reach
        times = np.arange(chunk.first - reach, chunk.first + self.recipe.chunk + reach)
        times = times.clip(0, len(chunk.utterance.pdfs) - 1)
        return torch.from_numpy(chunk.utterance.read(times[0], times[-1] + 1)[times - times[0]])

    def _labels(self, chunk: _Chunk) -> Ints:
        pdfs = chunk.utterance.pdfs
        times = np.arange(chunk.first, chunk.first + self.recipe.chunk)
        is_inside = (times >= 0) & (times < len(pdfs))
        return np.where(is_inside[:, None], pdfs.take(times, 0, mode="clip"), -1).astype(np.int64)


def _dropout_mask(like: Tensor, share: float, random: torch.Generator) -> Tensor | float:
    """From a generator of its own, as PyTorch's dropout would share one among the threads."""
    return (torch.rand(like.shape, generator=random) >= share) / (1 - share) if share else 1.0
