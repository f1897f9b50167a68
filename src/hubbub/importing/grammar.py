"""The language model of a Kaldi `lang` folder."""

from collections import Counter

import numpy as np

from hubbub.arrays import Ints
from hubbub.errors import InputError
from hubbub.importing.lang import Lang
from hubbub.importing.reading import read_any_fst
from hubbub.kaldi.fst import Fst, assemble
from hubbub.lang.vocabulary import Vocabulary
from hubbub.search.graphs import TIE_BREAK
from hubbub.search.subwords import accessible

_DROPPED = -1


def read_grammar(lang: Lang) -> Fst:
    """G over the lexicon's Vocabulary, with epsilon arcs for backing off.

    Where it cannot part words that sound alike, the first wins, and not the rounding error.
    """
    path = lang.folder / "G.fst"
    graph = read_any_fst(path)
    if not lang.written.keys() >= set(np.unique(graph.arcs["olabel"]).tolist()):
        raise InputError(f"{path}: it has words that words.txt lacks.")
    vocabulary = Vocabulary.of(lang.lexicon)
    numbers = {n: 0 for n, token in lang.written.items() if n == 0 or token == "#0"}
    numbers |= {n: vocabulary.number(word) for n, word in lang.words.items()}
    distinct, places = np.unique(graph.arcs["olabel"], return_inverse=True)
    labels = np.array([numbers.get(n, _DROPPED) for n in distinct.tolist()], int)[places]
    kept = labels != _DROPPED
    arcs = graph.arcs[kept]
    arcs["ilabel"] = arcs["olabel"] = labels[kept]
    arcs["weight"] += TIE_BREAK * _earlier_homophones(lang, vocabulary)[labels[kept]]
    grammar = assemble(graph.sources[kept], arcs, graph.states["final"], graph.start)
    if not (arcs["olabel"].any() and np.isfinite(accessible(grammar).states["final"]).any()):
        raise InputError(
            f"{path}: it has no sentence of spoken words. hubbub allows silence and noises between any "
            "words, and cannot require them."
        )
    return grammar


def _earlier_homophones(lang: Lang, vocabulary: Vocabulary) -> Ints:
    """For each word, how many that sound like it come before it in Kaldi's words.txt."""
    earlier = np.zeros(len(vocabulary.words), int)
    seen: Counter[tuple[str, ...]] = Counter()
    for _, word in sorted(lang.words.items()):
        sounds = [each.phones for each in lang.lexicon.entries[word]]
        earlier[vocabulary.number(word)] = max(seen[each] for each in sounds)
        seen.update(sounds)
    return earlier
