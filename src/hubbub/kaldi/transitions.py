"""Kaldi's transition model. Its arrays have an entry for each transition id, and one for id 0."""

from collections.abc import Callable
from typing import Any

import numpy as np
from _kalpy.hmm import HmmTopology, TransitionModel
from _kalpy.matrix import DoubleVector
from _kalpy.tree import ContextDependency

from hubbub.arrays import Floats, Ints
from hubbub.kaldi.objects import BINARY, load


class Transitions:
    def __init__(self, native: Any) -> None:
        self.native = native
        """kalpy's TransitionModel, for the other modules of this package."""

    @classmethod
    def untrained(cls, tree: str, topology: str) -> "Transitions":
        """From Kaldi's text forms."""
        context = load(ContextDependency, tree.encode(), binary=False)
        return cls(TransitionModel(context, load(HmmTopology, topology.encode(), binary=False)))

    @classmethod
    def decode(cls, mdl: bytes) -> "Transitions":
        """From a binary model file."""
        return cls(load(TransitionModel, mdl[len(BINARY) : mdl.index(b"<DIMENSION>")], binary=True))

    def encode(self) -> bytes:
        return bytes(self.native.__getstate__()[0])

    @property
    def pdf_count(self) -> int:
        return int(self.native.NumPdfs())

    def pdfs(self) -> Ints:
        return np.array([-1, *self.native.TransitionIdToPdfArray()[1:]], np.int32)

    def phones(self) -> Ints:
        return np.array([0, *self._each(self.native.TransitionIdToPhone)], np.int32)

    def hmm_states(self) -> Ints:
        return np.array([0, *self._each(self.native.TransitionIdToHmmState)], np.int32)

    def pdf_classes(self) -> Ints:
        """What the tree is asked in place of the HMM state."""
        return np.array([0, *self._each(self.native.TransitionIdToPdfClass)], np.int32)

    def next_states(self) -> Ints:
        """The HMM state that the transition leads to. That after the last one ends the phone."""
        topology = self.native.GetTopo()
        hmms = {phone: topology.TopologyForPhone(phone) for phone in self.native.GetPhones()}
        indices = self._each(self.native.TransitionIdToTransitionIndex)
        rows = zip(self.phones()[1:].tolist(), self.hmm_states()[1:].tolist(), indices, strict=True)
        return np.array([0, *(hmms[phone][state].transitions[n][0] for phone, state, n in rows)], np.int32)

    def probabilities(self) -> Floats:
        return np.exp([0, *self._each(self.native.GetTransitionLogProb)])

    def estimated(self, counts: Ints | Floats) -> "Transitions":
        """From how often each transition id was taken."""
        vector = DoubleVector()
        vector.from_numpy(counts.astype(np.float64))
        copy = load(TransitionModel, self.encode(), binary=True)
        copy.mle_update(vector)
        return Transitions(copy)

    def _each(self, lookup: Callable[[int], Any]) -> list[Any]:
        return list(map(lookup, range(1, self.native.NumTransitionIds() + 1)))
