"""A time-delay neural network, as it is applied and stored. Applying it takes only NumPy."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hubbub.arrays import Floats, Ints
from hubbub.kaldi.objects import BINARY, decode_array, encode_array

_EARLY_OFFSETS = (-8, -4, -2, 0, 2, 4, 8)
"""Those of the first layer in model format 2, whose files name none."""
_BATCH = 10_000


class Layer(NamedTuple):
    weights: Floats
    """[outputs, offsets × inputs]"""
    biases: Floats
    offsets: tuple[int, ...] = (0,)
    """The frames that it sees around each frame. They rise, and lie evenly on both sides."""

    def __call__(self, values: Floats) -> Floats:
        summed: Floats = np.concatenate(delayed(values, self.offsets), axis=1) @ self.weights.T
        summed += self.biases
        return summed


def delayed(values: Any, offsets: Sequence[int]) -> list[Any]:
    """Views of an array or a tensor [..., frames, dim], at each offset. The frames at either end are lost."""
    reach = offsets[-1]
    return [values[..., reach + offset : values.shape[-2] - reach + offset, :] for offset in offsets]


@dataclass(frozen=True)
class Network:
    """Every layer but the last is rectified."""

    layers: Sequence[Layer]

    @property
    def input_dim(self) -> int:
        return int(self.layers[0].weights.shape[1]) // len(self.layers[0].offsets)

    @property
    def output_dim(self) -> int:
        return len(self.layers[-1].biases)

    def __call__(self, frames: Floats) -> Floats:
        """[frames, input_dim] → [frames, output_dim]. The first and last frames repeat beyond the ends."""
        outputs = np.empty((len(frames), self.output_dim), np.float32)
        for first in range(0, len(frames), _BATCH // 10):
            part = range(first, min(first + _BATCH // 10, len(frames)))
            outputs[first : part.stop] = self.layers[-1](self._last_hidden(frames, part))
        return outputs

    def outputs_at(self, frames: Floats, times: Ints, columns: Ints) -> Floats:
        """As `self(frames)[times, columns]`, but only those are computed. The last layer sees one frame."""
        hidden = self._last_hidden(frames, range(len(frames)))
        weights, biases, _ = self.layers[-1]
        pairs, which = np.unique(times.astype(np.int64) * len(weights) + columns, return_inverse=True)
        times, columns = np.divmod(pairs, len(weights))
        parts = (slice(first, first + _BATCH) for first in range(0, len(pairs) + 1, _BATCH))
        sums = np.concatenate([np.vecdot(hidden[times[part]], weights[columns[part]]) for part in parts])
        outputs: Floats = (sums + biases[columns])[which]
        return outputs

    def _last_hidden(self, frames: Floats, part: range) -> Floats:
        reach = sum(layer.offsets[-1] for layer in self.layers)
        values = frames.take(np.arange(part.start - reach, part.stop + reach), 0, mode="clip").astype("f")
        for layer in self.layers[:-1]:
            values = np.maximum(layer(values), 0)
        return values

    def save(self, path: Path) -> None:
        """For each layer, a Kaldi vector of its offsets, and a matrix with its biases as the last column."""
        with path.open("wb") as file:
            file.write(BINARY)
            for weights, biases, offsets in self.layers:
                file.write(encode_array(np.array(offsets)))
                file.write(encode_array(np.column_stack([weights, biases])))

    @classmethod
    def load(cls, path: Path) -> "Network":
        data = path.read_bytes()
        at = len(BINARY)
        layers = []
        offsets: tuple[int, ...] = _EARLY_OFFSETS
        while at < len(data):
            array, at = decode_array(data, at)
            if array.ndim == 1:
                offsets = tuple(map(int, array))
            else:
                layers.append(Layer(array[:, :-1].copy(), array[:, -1].copy(), offsets))
                offsets = (0,)
        return cls(layers)
