"""The probabilities of pronunciations, which a `lang` folder holds only as the weights of L."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean

import numpy as np

from hubbub.kaldi.fst import Fst

type Costs = dict[tuple[str, ...], float]
"""Of one word's pronunciations, by their phones."""


def pronunciation_costs(lexicon: Fst, words: Sequence[int], speech: Mapping[int, str]) -> dict[int, Costs]:
    """The cost lies on the arc that gives out the word. `speech` names the phones that count.

    With probabilities of silence there are two such arcs, whose corrections about cancel.
    """
    states, arcs = lexicon.states, lexicon.arcs
    ends_chain = (states["silent"] < states["count"]) | (states["count"] == 0) | np.isfinite(states["final"])
    weights: dict[tuple[int, tuple[str, ...]], list[float]] = defaultdict(list)
    for first in arcs[np.isin(arcs["olabel"], words)]:
        labels = [first["ilabel"]]
        seen = set()
        state = first["next"]
        while not ends_chain[state] and state not in seen:
            seen.add(state)
            arc = arcs[states["first"][state]]
            labels.append(arc["ilabel"])
            state = arc["next"]
        names = tuple(speech[label] for label in labels if label in speech)
        weights[int(first["olabel"]), names].append(float(first["weight"]))
    costs: dict[int, Costs] = defaultdict(dict)
    for (word, names), each in weights.items():
        costs[word][names] = fmean(each)
    return costs
