"""Keeping the pieces of a word together in G."""

import numpy as np

from hubbub.acoustic.phones import PhoneSet
from hubbub.arrays import Flags
from hubbub.kaldi.fst import Fst, assemble
from hubbub.lang.pieces import Unit
from hubbub.lang.vocabulary import Vocabulary
from hubbub.search.compose import LexiconFst


def of_whole_words(grammar: Fst, vocabulary: Vocabulary) -> Fst:
    """With only the paths whose pieces make up whole words. Backing off would forget that one has begun.

    Each state gets a twin for inside a word, and of the two only those that can be reached stay.
    """
    units = list(map(Unit.of, vocabulary.words))
    begins = np.array([unit.begins for unit in units])
    ends = np.array([unit.ends for unit in units])
    count = len(grammar.states)
    labels = grammar.arcs["ilabel"]
    between = (labels == 0) | begins[labels]
    inside = (labels == 0) | ~begins[labels]
    sources = np.concatenate([grammar.sources[between], grammar.sources[inside] + count])
    arcs = np.concatenate([grammar.arcs[between], grammar.arcs[inside]])
    arcs["next"] += count * np.where(arcs["ilabel"] == 0, sources >= count, ~ends[arcs["ilabel"]])
    finals = np.append(grammar.states["final"], np.full(count, np.inf))
    return accessible(assemble(sources, arcs, finals, grammar.start))


def inside_words(grammar: Fst, lexicon_fst: LexiconFst, phones: PhoneSet) -> Flags:
    """The states at which a word has begun and not yet ended."""
    rows = lexicon_fst.symbols[lexicon_fst.bounds[:-1]]
    last_phones = rows[np.arange(len(rows)), np.count_nonzero(rows, axis=1) - 1]
    goes_on = np.array([False, *(phone.position in ("B", "I") for phone in phones.phones)])[last_phones]
    inside = np.zeros(len(grammar.states), bool)
    reached = grammar.arcs["next"][goes_on[grammar.arcs["ilabel"]]]
    while len(reached):
        inside[reached] = True
        backoffs = grammar.arcs["next"][inside[grammar.sources] & (grammar.arcs["ilabel"] == 0)]
        reached = backoffs[~inside[backoffs]]
    return inside


def accessible(graph: Fst) -> Fst:
    """Without the states that no path from the start reaches."""
    from scipy.sparse import coo_array, csgraph

    count = len(graph.states)
    sources = graph.sources
    links = coo_array((np.ones(len(sources), bool), (sources, graph.arcs["next"])), shape=(count, count))
    reached = csgraph.breadth_first_order(links.tocsr(), graph.start, return_predecessors=False)
    numbers = np.full(count, -1)
    numbers[reached] = np.arange(len(reached))
    kept = numbers[sources] >= 0
    arcs = graph.arcs[kept]
    arcs["next"] = numbers[arcs["next"]]
    return assemble(numbers[sources[kept]], arcs, graph.states["final"][reached], 0)
