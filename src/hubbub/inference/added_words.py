"""Adding names and terms to a stored model: new arcs in G, and HCLG compiled anew."""

import math
import tempfile
from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np

from hubbub.arrays import Ints
from hubbub.errors import InputError
from hubbub.fillers.graphs import decoding_graph
from hubbub.inference.pronouncer import Pronouncer
from hubbub.inference.stored import Language, StoredModel
from hubbub.inference.word_list import WordList
from hubbub.kaldi.fst import Fst, assemble, make_arcs, write_fst
from hubbub.lang.lexicon import Lexicon
from hubbub.lang.vocabulary import Vocabulary

LIST_PROBABILITY = 0.05
"""The unigram probability that the terms share."""
TERM_PROBABILITY = 0.001
"""The most that one of them gets."""
PHRASE_COST = 0.7
"""Of going on with a phrase, and of leaving it."""
_FORBIDDEN = 100.0  # A backoff that costs more stands for an ARPA file's -99.


class AddedWords:
    """A model's language, with the terms of a list."""

    def __init__(self, stored: StoredModel, listed: WordList, pronouncer: Pronouncer) -> None:
        before = stored.language
        words = {word for term in listed.terms for word in term}
        weighted = stored.weighted_units.entries
        given = listed.given.entries
        others = pronouncer(words - given.keys()).entries
        new = {word: entry for word, entry in others.items() if entry != stored.units.entries.get(word)}
        for term, origin in listed.terms.items():
            if mute := [word for word in term if word not in given and word not in others]:
                raise InputError(
                    f"{origin}: no pronunciation can be guessed for {mute[0][:80]!r}. "
                    "Spell it as it is said, or give its phones after a tab."
                )
        self.guessed = pronouncer.guesses(words)
        units = Lexicon.pooled([Lexicon({**weighted, **new}), listed.given, pronouncer.runners_up(words)])
        vocabulary = Vocabulary.of(units)
        labels = np.array(list(map(vocabulary.number, before.vocabulary.words)))
        terms = [list(map(vocabulary.number, term)) for term in listed.terms]
        cost = -math.log(min(LIST_PROBABILITY / len(terms), TERM_PROBABILITY))
        grammar = with_terms(_relabelled(stored.grammar("G.fst"), labels), terms, cost)
        grammars = None
        folder = None
        if before.grammars:
            folder = tempfile.TemporaryDirectory(prefix="hubbub-")
            grammars = Path(folder.name, "G.fst"), Path(folder.name, "rescore.fst")
            write_fst(grammar, grammars[0])
            write_fst(
                with_terms(_relabelled(stored.grammar("rescore.fst"), labels), terms, cost), grammars[1]
            )
        hmms = stored.system.acoustic.hmms
        graph = decoding_graph(grammar, units, hmms, stored.card.decode.event_cost, stored.filler)
        self.language = Language(graph, vocabulary, lambda: units, grammars, folder)


def with_terms(grammar: Fst, terms: Collection[Sequence[int]], cost: float) -> Fst:
    """G, in which each term costs at most `cost` after backing off, and PHRASE_COST for each further word.

    The phrases form a tree of histories, which back off to where their words led before. G so stays
    deterministic, as rescoring needs it.
    """
    root, end = _unigram_state(grammar)
    sources = grammar.sources
    is_unigram = (sources == root) & (grammar.arcs["ilabel"] > 0)
    unigrams = {int(a["ilabel"]): (float(a["weight"]), int(a["next"])) for a in grammar.arcs[is_unigram]}
    # In a small vocabulary, every word is likelier than a rare name.
    cost = min(cost, float(np.median([weight for weight, _ in unigrams.values()] or [cost])))
    arcs = {(root, label): arc for label, arc in unigrams.items()}
    fresh = first_fresh = len(grammar.states)
    for term in terms:
        state = root
        for position, label in enumerate(term):
            most = PHRASE_COST if position else cost
            weight, target = arcs.get((state, label), (most, unigrams.get(label, (most, end))[1]))
            if position + 1 < len(term) and target < first_fresh:
                arcs[fresh, 0] = (PHRASE_COST, target)
                target = fresh
                fresh += 1
            arcs[state, label] = (min(weight, most), target)
            state = target
    states, labels = np.array(list(arcs)).T
    weights, targets = np.array(list(arcs.values())).T
    sources = np.concatenate([sources[~is_unigram], states])
    joined = np.concatenate(
        [grammar.arcs[~is_unigram], make_arcs(labels, labels, weights, targets.astype(int))]
    )
    order = np.lexsort((joined["ilabel"], sources))
    finals = np.append(grammar.states["final"], np.full(fresh - first_fresh, np.inf))
    return assemble(sources[order], joined[order], finals, grammar.start)


def _unigram_state(grammar: Fst) -> tuple[int, int]:
    """Where backing off ends, and where a word without a history leads.

    The two differ only if backing off is forbidden, as in a grammar of isolated words.
    """
    state = grammar.start
    passed = set()  # An imported grammar may loop through its epsilons.
    while grammar.states[state]["epsilons"] and state not in passed:
        passed.add(state)
        first, count = int(grammar.states[state]["first"]), int(grammar.states[state]["count"])
        if grammar.arcs[first]["weight"] > _FORBIDDEN:
            return state, int(grammar.arcs[first + count - 1]["next"])
        state = int(grammar.arcs[first]["next"])
    return state, state


def _relabelled(grammar: Fst, labels: Ints) -> Fst:
    arcs = grammar.arcs.copy()
    arcs["ilabel"] = arcs["olabel"] = labels[arcs["ilabel"]]
    return grammar._replace(arcs=arcs)
