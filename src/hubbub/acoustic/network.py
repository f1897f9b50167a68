"""A small feed-forward network that gives a second opinion on the pdfs in a lattice."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hubbub.arrays import Floats, Ints
from hubbub.kaldi.objects import BINARY, decode_array, encode_array

OFFSETS = np.array([-8, -4, -2, 0, 2, 4, 8])
"""The frames that it sees, around the one that it scores."""
_BATCH = 10_000


def inputs(frames: Floats, at: Ints) -> Floats:
    """[frames, dim], [n] → [n, OFFSETS × dim]"""
    windows: Floats = frames[np.clip(at[:, None] + OFFSETS, 0, len(frames) - 1)]
    return windows.reshape(len(at), -1)


@dataclass(frozen=True)
class Network:
    """Rectified layers, and a last one whose outputs are log-likelihoods up to a constant for each frame."""

    weights: list[Floats]
    """[outputs, inputs]"""
    biases: list[Floats]

    def hidden(self, values: Floats) -> list[Floats]:
        """The input of each layer."""
        layers = [values]
        for weights, biases in zip(self.weights[:-1], self.biases, strict=False):
            summed = layers[-1] @ weights.T
            summed += biases
            layers.append(np.maximum(summed, 0, out=summed))
        return layers

    def scores(self, frames: Floats, times: Ints, pdfs: Ints) -> Floats:
        """Of each of `pdfs` at its time."""
        last, weights = self.hidden(inputs(frames, np.arange(len(frames))))[-1], self.weights[-1]
        pairs, which = np.unique(times.astype(np.int64) * len(weights) + pdfs, return_inverse=True)
        times, pdfs = np.divmod(pairs, len(weights))
        parts = (slice(first, first + _BATCH) for first in range(0, len(pairs) + 1, _BATCH))
        scores = (
            np.concatenate([np.vecdot(last[times[p]], weights[pdfs[p]]) for p in parts])
            + self.biases[-1][pdfs]
        )
        return scores[which]  # type: ignore[no-any-return]

    def fits(self, dim: int, pdfs: int) -> bool:
        return self.weights[0].shape[1] == len(OFFSETS) * dim and len(self.biases[-1]) <= pdfs

    def save(self, path: Path) -> None:
        """Kaldi matrices, one after the other, each with its biases as its last column."""
        layers = (np.column_stack(layer) for layer in zip(self.weights, self.biases, strict=True))
        path.write_bytes(BINARY + b"".join(map(encode_array, layers)))

    @classmethod
    def load(cls, path: Path) -> "Network":
        data, at, layers = path.read_bytes(), len(BINARY), []
        while at < len(data):
            layer, at = decode_array(data, at)
            layers.append(layer)
        return cls([layer[:, :-1].copy() for layer in layers], [layer[:, -1].copy() for layer in layers])
