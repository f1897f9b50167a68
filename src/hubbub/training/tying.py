"""Tying the states of triphones with a decision tree."""

from dataclasses import dataclass

import numpy as np

from hubbub.acoustic.accumulator import GmmAccumulator
from hubbub.acoustic.gmm import Gmm
from hubbub.acoustic.hmm import ContextAlignment, Hmms
from hubbub.acoustic.model import AcousticModel
from hubbub.acoustic.phones import PhoneSet
from hubbub.arrays import Ints
from hubbub.errors import InputError
from hubbub.kaldi.tree import Tree, TreeShape, cluster_phones, encode_tree_statistics, grow_tree
from hubbub.lang.stress import base_phone
from hubbub.passes import Pass
from hubbub.training.em import TrainingPass
from hubbub.training.settings import Questions
from hubbub.training.state import TrainingSpeech, TrainingState


@dataclass(frozen=True)
class TreeAccumulator:
    contexts: Ints
    """[distinct, 4]"""
    accumulator: GmmAccumulator

    def __add__(self, other: "TreeAccumulator") -> "TreeAccumulator":
        counts = np.concatenate([self.accumulator.counts, other.accumulator.counts])
        sums = np.concatenate([self.accumulator.sums, other.accumulator.sums])
        return self._pooled(np.vstack([self.contexts, other.contexts]), GmmAccumulator(counts, sums))

    def without_neighbours(self) -> "TreeAccumulator":
        return self._pooled(self.contexts * np.array([1, 0, 1, 0], np.int32), self.accumulator)

    def encode(self) -> bytes:
        return encode_tree_statistics(self.contexts, self.accumulator.counts, self.accumulator.sums)

    @classmethod
    def _pooled(cls, contexts: Ints, accumulator: GmmAccumulator) -> "TreeAccumulator":
        """With the statistics of equal contexts added up."""
        order = np.lexsort(contexts.T[::-1])
        firsts = np.flatnonzero(np.diff(contexts[order], axis=0, prepend=-1).any(axis=1))
        counts = np.add.reduceat(accumulator.counts[order], firsts)
        sums = np.add.reduceat(accumulator.sums[order], firsts)
        return cls(contexts[order[firsts]], GmmAccumulator(counts, sums))


def tree_pass(leaves: int, questions: Questions) -> TrainingPass:
    """Grows a tree, carries the alignment over to it, and starts its mixtures."""

    def accumulate(speech: TrainingSpeech, state: TrainingState) -> TreeAccumulator:
        features = speech.features(state)
        state.contexts = seen = ContextAlignment.of(state.alignment, features.bounds, state.model.hmms)
        accumulator = GmmAccumulator.by_class(features.frames, seen.index, len(seen.contexts))
        return TreeAccumulator(seen.contexts, accumulator)

    def update(_: TrainingSpeech, state: TrainingState, total: TreeAccumulator) -> None:
        assert state.contexts
        phones = state.model.hmms.phones
        projection = state.model.projection
        hmms = Hmms.untrained(phones, tie_states(total, phones, leaves, questions))
        state.model = AcousticModel(hmms, Gmm.standard(hmms.pdf_count, len(projection)), projection)
        state.alignment = state.contexts.alignment(hmms)
        state.contexts = None

    return Pass(accumulate, update)


def tie_states(seen: TreeAccumulator, phones: PhoneSet, leaves: int, questions: Questions) -> Tree:
    sounds = [root for root in phones.roots if not phones[root[0]].kind]
    alike = cluster_phones(seen.without_neighbours().encode(), sounds) if questions.clustered else sounds
    pauses = [[1], list(phones.events.values()), [1, *phones.events.values()]]
    shape = TreeShape(
        topology=phones.topology(),
        tied_roots=[root for root in phones.roots if phones.has_context[root[0]]],
        fixed_roots=[root for root in phones.roots if not phones.has_context[root[0]]],
        about_neighbours=_as_neighbours(
            [*pauses, *alike, *phones.stresses, *users_questions(questions, phones)], phones
        ),
        about_phone=[*phones.stresses, *phones.positions],
        about_state=[range(state) for state in range(1, int(phones.states.max()))],
    )
    return grow_tree(seen.encode(), shape, leaves)


def users_questions(questions: Questions, phones: PhoneSet) -> list[list[int]]:
    """A phone that the training text lacks is passed over, unless that leaves nothing of its class."""
    speech = [(n, {p.name, base_phone(p.name)}) for n, p in enumerate(phones.phones, 1) if p.has_context]
    sets = {name: [n for n, names in speech if names & set(asked)] for name, asked in questions.sets.items()}
    for name in (name for name, numbers in sets.items() if not numbers):
        known = " ".join(sorted({base_phone(phones[n].name) for n, _ in speech}))
        raise InputError(f"`questions`: `{name}` holds none of the lexicon's phones, which are {known}.")
    return list(sets.values())


def _as_neighbours(questions: list[list[int]], phones: PhoneSet) -> list[tuple[int, ...]]:
    """Each question widened to all that count as the same neighbour, so Kaldi's tools get our answers."""
    return sorted(
        {tuple(np.flatnonzero(np.isin(phones.as_neighbour, asked)).tolist()) for asked in questions} - {()}
    )
