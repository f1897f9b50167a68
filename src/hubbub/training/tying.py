"""Tying the states of triphones with a decision tree."""

from dataclasses import dataclass

import numpy as np

from hubbub.acoustic.hmm import Visits
from hubbub.acoustic.phones import PhoneSet
from hubbub.acoustic.statistics import Moments
from hubbub.arrays import Ints
from hubbub.errors import InputError
from hubbub.kaldi.tree import Tree, TreeShape, cluster_phones, encode_tree_statistics, grow_tree
from hubbub.lang.stress import bare
from hubbub.training.settings import Questions
from hubbub.training.spaces import Space


@dataclass(frozen=True)
class ContextMoments:
    contexts: Ints
    """[distinct, 4]"""
    moments: Moments

    def __add__(self, other: "ContextMoments") -> "ContextMoments":
        contexts, rows = np.unique(np.vstack([self.contexts, other.contexts]), axis=0, return_inverse=True)
        counts, sums = np.zeros(len(contexts)), np.zeros((len(contexts), *self.moments.sums.shape[1:]))
        for part, own in zip((self, other), np.split(rows, [len(self.contexts)]), strict=True):
            counts[own] += part.moments.counts
            sums[own] += part.moments.sums
        return ContextMoments(contexts, Moments(counts, sums))


def tie_states(visits: Visits, space: Space, phones: PhoneSet, leaves: int, questions: Questions) -> Tree:
    def counted() -> ContextMoments:
        frames = space.features.frames
        return ContextMoments(visits.contexts, Moments.by_class(frames, visits.index, len(visits.contexts)))

    seen = space.team.total("contexts", counted)
    statistics = encode_tree_statistics(seen.contexts, seen.moments.counts, seen.moments.sums)
    sounds = [root for root in phones.roots if not phones[root[0]].kind]
    alike = cluster_phones(statistics, sounds) if questions.clustered else sounds
    stresses = phones.grouped(lambda phone: phone.name.removeprefix(phone.root))
    positions = phones.grouped(lambda phone: phone.position)
    pauses = [[1], list(phones.events.values()), [1, *phones.events.values()]]
    shape = TreeShape(
        topology=phones.topology(),
        tied_roots=[root for root in phones.roots if phones.has_context[root[0]]],
        fixed_roots=[root for root in phones.roots if not phones.has_context[root[0]]],
        about_neighbours=_as_neighbours(
            [*pauses, *alike, *stresses, *own_questions(questions, phones)], phones
        ),
        about_phone=[*stresses, *positions],
        about_state=[range(state) for state in range(1, int(phones.states.max()))],
    )
    return grow_tree(statistics, shape, leaves)


def own_questions(questions: Questions, phones: PhoneSet) -> list[list[int]]:
    """A phone that the training text lacks is passed over, unless that leaves nothing of its class."""
    speech = [(n, {p.name, bare(p.name)}) for n, p in enumerate(phones.phones, 1) if p.has_context]
    sets = {name: [n for n, own in speech if own & set(asked)] for name, asked in questions.sets.items()}
    for name in (name for name, members in sets.items() if not members):
        known = " ".join(sorted({bare(phones[n].name) for n, _ in speech}))
        raise InputError(f"`questions`: `{name}` holds none of the lexicon's phones, which are {known}.")
    return list(sets.values())


def _as_neighbours(questions: list[list[int]], phones: PhoneSet) -> list[tuple[int, ...]]:
    """Each question widened to all that count as the same neighbour, so Kaldi's tools get our answers."""
    return sorted(
        {tuple(np.flatnonzero(np.isin(phones.as_neighbour, asked)).tolist()) for asked in questions} - {()}
    )
