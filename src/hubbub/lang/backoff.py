"""A backoff n-gram model in arrays, which scores many histories at once."""

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]

START_ID, END_ID = 0, 1
ROOT = 0


class BackoffModel:
    """A tree with one node for each n-gram, grown an order at a time. Words are ids below `size`.

    A node's key is `parent * size + word`, where the parent is the n-gram less its last word. Nodes lie in
    the order of their keys, so a look-up is one binary search. Weights are plain probabilities, not logs.
    """

    def __init__(self, size: int) -> None:
        self.size = size
        self.keys: Ints = np.array([-1])
        self.probability: Floats = np.ones(1)
        self.backoff: Floats = np.ones(1)
        self.suffix: Ints = np.array([ROOT])  # The longest proper ending that is a node too.
        self.orders: list[slice] = []

    def add_order(self, keys: Ints, probability: Floats, backoff: Floats | None = None) -> Ints:
        """Add n-grams one word longer than the last, by sorted distinct keys; return their nodes."""
        parents, words = np.divmod(keys, self.size)
        suffix = self.step(self.suffix[parents], words)[1] if self.orders else np.full(len(keys), ROOT)
        first = len(self.keys)
        self.keys = np.concatenate([self.keys, keys])
        self.probability = np.concatenate([self.probability, probability])
        self.backoff = np.concatenate([self.backoff, np.ones(len(keys)) if backoff is None else backoff])
        self.suffix = np.concatenate([self.suffix, suffix])
        self.orders.append(slice(first, len(self.keys)))
        return np.arange(first, len(self.keys))

    def split(self, nodes: slice | Ints) -> tuple[Ints, Ints]:
        """The parent and the last word of each node."""
        return np.divmod(self.keys[nodes], self.size)

    def find(self, parents: Ints, words: Ints) -> Ints:
        """The node that extends each parent by each word; -1 if there is none, or the parent is -1."""
        keys = parents * self.size + words
        nodes = np.minimum(np.searchsorted(self.keys, keys), len(self.keys) - 1)
        return np.where((self.keys[nodes] == keys) & (parents >= 0), nodes, -1)

    def step(self, histories: Ints, words: Ints) -> tuple[Floats, Ints]:
        """P(word | history), backing off as needed, and the node that gave it (ROOT for an unseen word)."""
        probability = np.ones(len(words))
        reached = np.full(len(words), ROOT)
        pending = np.arange(len(words))
        while len(pending):
            nodes = self.find(histories, words[pending])
            found = nodes >= 0
            reached[pending[found]] = nodes[found]
            probability[pending] *= np.where(found, self.probability[nodes], self.backoff[histories])
            again = ~found & (histories != ROOT)
            pending = pending[again]
            histories = self.suffix[histories[again]]
        return np.where(reached == ROOT, 0.0, probability), reached

    def lower_order(self, nodes: slice | Ints) -> Floats:
        """The probability of each node's last word given its history less the oldest word."""
        parents, words = self.split(nodes)
        return self.step(self.suffix[parents], words)[0]

    def left_over(self, parents: Ints, probability: Floats) -> Floats:
        """For each node, 1 less the summed `probability` of the rows that have it as parent."""
        return 1.0 - np.bincount(parents, probability, len(self.keys)).astype(np.float64)


def spans(starts: Ints, lengths: Ints) -> tuple[Ints, Ints]:
    """Every index in the ranges [start, start + length), as (which range, index)."""
    rows = np.repeat(np.arange(len(lengths)), lengths)
    return rows, np.arange(len(rows)) + (starts - np.cumsum(lengths) + lengths)[rows]
