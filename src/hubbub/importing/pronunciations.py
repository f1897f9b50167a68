"""The probabilities of pronunciations, which a `lang` folder holds only as the weights of L."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean

import numpy as np

from hubbub.arrays import Flags
from hubbub.kaldi.fst import Fst

type Costs = dict[tuple[str, ...], float]
"""Of one word's pronunciations, by their phones."""


def pronunciation_costs(lexicon: Fst, words: Sequence[int], speech: Mapping[int, str]) -> dict[int, Costs]:
    """Summed over the paths with and without a pause after the word. `speech` names the phones that count.

    With probabilities of silence a word starts from two states, whose corrections about cancel in the mean.
    """
    states = lexicon.states
    between_words = (states["silent"] < states["count"]) | np.isfinite(states["final"])
    sources = lexicon.sources
    by_source: dict[tuple[int, tuple[str, ...]], dict[int, list[float]]] = defaultdict(dict)
    for first in np.flatnonzero(np.isin(lexicon.arcs["olabel"], words)).tolist():
        word = int(lexicon.arcs["olabel"][first])
        for path in _paths(lexicon, first, between_words):
            arcs = lexicon.arcs[path]
            names = tuple(speech[label] for label in arcs["ilabel"] if label in speech)
            by_source[word, names].setdefault(sources[first], []).append(-float(arcs["weight"].sum()))
    costs: dict[int, Costs] = defaultdict(dict)
    for (word, names), logs in by_source.items():
        costs[word][names] = -fmean(map(np.logaddexp.reduce, logs.values()))
    return costs


def _paths(lexicon: Fst, first: int, ends: Flags) -> Iterator[list[int]]:
    """The arcs of each path without a loop from the arc `first` to one of the `ends`."""
    pending = [[first]]
    while pending:
        path = pending.pop()
        state = lexicon.arcs["next"][path[-1]]
        if ends[state]:
            yield path
            continue
        start, count = lexicon.states[["first", "count"]][state].tolist()
        pending += ([*path, arc] for arc in range(start, start + count) if arc not in path)
