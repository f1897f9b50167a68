"""Join the n-grams of a given model that normalisation makes equal, such as `The cat` and `the cat`."""

from array import array
from collections.abc import Iterable, Mapping
from itertools import groupby

import numpy as np

from hubbub.lang.arpa import ArpaEntry
from hubbub.lang.backoff import ROOT, START_ID, BackoffModel, Floats, Ints, spans

MAX_MERGED = 10_000_000  # N-grams. Unlike plain reading, joining holds them all, at about 450 bytes each.
ROUNDING = 1e-4  # A left-over mass below this is lost in the few digits of an ARPA file.


def load(entries: Iterable[ArpaEntry], ids: Mapping[str, int]) -> BackoffModel:
    """The model of `entries`, less those whose history is no n-gram, which Kaldi skips too."""
    model = BackoffModel(len(ids))
    for order, section in groupby(entries, key=lambda entry: len(entry[0])):
        tokens = array("i")
        weights = array("d")
        for words, weight, backoff in section:
            tokens.extend(map(ids.__getitem__, words))
            weights.extend((weight, backoff))
        *history, last = np.asarray(tokens).reshape(-1, order).T
        parents = np.full(len(last), ROOT)
        for column in history:
            parents = model.find(parents, column)
        rows = np.flatnonzero(parents >= 0)
        keys, first = np.unique(parents[rows] * model.size + last[rows], return_index=True)
        probabilities, backoffs = 10 ** np.asarray(weights).reshape(-1, 2)[rows[first]].T
        model.add_order(keys, probabilities, backoffs)
    return model


def merge(model: BackoffModel, classes: Ints) -> BackoffModel:
    """The model in which word w is `classes[w]`: P(W | H) = Σ_h P(h | H) Σ_w P(w | h).

    The sums run over the spellings w of W, listed after h or not, and the listed spellings h of H. Backoff
    weights hand on the mass that the spellings of H left over, so a model that did not sum to 1 (a
    hand-made grammar) keeps its meaning.
    """
    merged = BackoffModel(int(classes.max()) + 1)
    image = np.full(len(model.keys), ROOT)  # Each old node's new node.
    joint = np.ones(len(model.keys))  # P(h), of the whole n-gram.
    share = np.ones(len(model.keys))  # P(h | H).
    above = slice(ROOT, ROOT + 1)
    for level in model.orders:
        parents, words = model.split(level)
        keys, which = np.unique(image[parents] * merged.size + classes[words], return_inverse=True)
        new_parents, new_words = np.divmod(keys, merged.size)
        rows, histories = _pairs_in_group(image[above], new_parents)
        pairs, spellings = _pairs_in_group(classes, new_words[rows])
        rows = rows[pairs]
        histories = histories[pairs] + above.start
        weighted = share[histories] * model.step(histories, spellings)[0]
        nodes = merged.add_order(keys, np.minimum(_sums(rows, weighted, len(keys)), 1.0))
        if above.start != ROOT:
            unseen = model.left_over(histories, model.step(model.suffix[histories], spellings)[0])[above]
            mass = share[above] * model.backoff[above] * np.maximum(unseen, ROUNDING)
            new_unseen = np.maximum(merged.left_over(new_parents, merged.lower_order(nodes)), ROUNDING)
            backoff = _sums(image[above], mass, len(new_unseen)) / new_unseen
            merged.backoff[image[above]] = backoff[image[above]]
        image[level] = nodes[which]
        given = np.where(classes[words] == START_ID, 1.0, model.probability[level])
        joint[level] = np.maximum(joint[parents] * given, 1e-200)
        share[level] = joint[level] / np.bincount(which, joint[level])[which]
        above = level
    return merged


def _pairs_in_group(groups: Ints, wanted: Ints) -> tuple[Ints, Ints]:
    """Every pair (i, j) with groups[j] == wanted[i]."""
    sizes = np.bincount(groups)
    rows, places = spans((np.cumsum(sizes) - sizes)[wanted], sizes[wanted])
    return rows, np.argsort(groups, kind="stable")[places]


def _sums(rows: Ints, values: Floats, size: int) -> Floats:
    return np.bincount(rows, values, size).astype(np.float64)
