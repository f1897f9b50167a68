"""Tying the states of triphones with a decision tree."""

import numpy as np

from hubbub.acoustic.hmm import Hmms, Visits
from hubbub.acoustic.phones import PhoneSet
from hubbub.acoustic.statistics import Moments
from hubbub.arrays import Floats
from hubbub.kaldi.tree import TreeShape, cluster_phones, encode_tree_statistics, grow_tree


def tie_states(visits: Visits, frames: Floats, phones: PhoneSet, leaves: int) -> Hmms:
    moments = Moments.by_class(frames, visits.index, len(visits.contexts))
    statistics = encode_tree_statistics(visits.contexts, moments.counts, moments.sums)
    alike = cluster_phones(statistics, phones.roots)
    stresses = phones.grouped(lambda phone: phone.name.removeprefix(phone.root))
    positions = phones.grouped(lambda phone: phone.position)
    shape = TreeShape(
        topology=phones.topology(),
        tied_roots=[root for root in phones.roots if phones.has_context[root[0]]],
        fixed_roots=[root for root in phones.roots if not phones.has_context[root[0]]],
        about_neighbours=_as_neighbours(
            [[1], list(phones.events.values()), [1, *phones.events.values()], *alike, *stresses], phones
        ),
        about_phone=[*stresses, *positions],
        about_state=[range(state) for state in range(1, int(phones.states.max()))],
    )
    return Hmms.untrained(phones, grow_tree(statistics, shape, leaves))


def _as_neighbours(questions: list[list[int]], phones: PhoneSet) -> list[tuple[int, ...]]:
    """Each question widened to all that count as the same neighbour, so Kaldi's tools get our answers."""
    return sorted(
        {tuple(np.flatnonzero(np.isin(phones.as_neighbour, asked)).tolist()) for asked in questions} - {()}
    )
