"""Interpolated modified Kneser-Ney estimation, and pruning by relative entropy."""

import numpy as np

from hubbub.arrays import Flags
from hubbub.lang.backoff import END_ID, ROOT, START_ID, BackoffModel, Floats, Ints

TINY = 1e-12  # Keeps a mass that rounding took to zero or below out of quotients.


def estimate(tokens: Ints, size: int, order: int, classes: Ints | None = None) -> tuple[BackoffModel, Ints]:
    """A model of `tokens`, sentences that each run from START_ID to END_ID; and each node's count.

    Every id below `size` must occur. If each history can be followed by the ids of only one of some
    `classes`, the unigrams of each class sum to 1, so that backing off wastes nothing on the others.
    """
    model = BackoffModel(size)
    counts = [np.array([len(tokens)])]
    ends, histories = np.arange(len(tokens)), np.full(len(tokens), ROOT)
    for _ in range(order):
        keys, which, count = np.unique(
            histories * size + tokens[ends], return_inverse=True, return_counts=True
        )
        if not len(keys):
            break
        nodes = model.add_order(keys, np.zeros(len(keys)))[which]
        counts.append(count)
        goes_on = tokens[ends] != END_ID
        ends, histories = ends[goes_on] + 1, nodes[goes_on]

    # A shorter n-gram counts the distinct words seen before it. Where there are none, it is of the highest
    # order or opens a sentence, and keeps its own count.
    occurrences = np.concatenate(counts)
    contexts = np.bincount(model.suffix, minlength=len(occurrences))
    adjusted = np.where(contexts > 0, contexts, occurrences)
    adjusted[model.orders[0].start + START_ID] = 0
    for level in model.orders:
        parents, _ = model.split(level)
        are_unigrams = parents[0] == ROOT
        groups = classes if are_unigrams and classes is not None else parents
        count = adjusted[level]
        discount = discounts(count)[np.minimum(count, 3)]
        total = np.bincount(groups, count)[groups]
        freed = np.bincount(groups, discount)[groups] / total
        if are_unigrams:
            lower = (count > 0) / np.bincount(groups, count > 0)[groups]
        else:
            lower = model.probability[model.suffix[level]]
        model.probability[level] = (count - discount) / total + freed * lower
        model.backoff[parents] = freed
    return model, occurrences


def discounts(counts: Ints) -> Floats:
    """What is taken from counts of 0, 1, 2 and more: Chen and Goodman's estimates, if the text allows."""
    n = np.bincount(np.minimum(counts, 5), minlength=6)[1:5]
    if n.all():
        k = np.arange(1, 4)
        estimates = k - (k + 1) * n[0] / (n[0] + 2 * n[1]) * n[1:] / n[:-1]
        if (estimates > 0.1).all():
            return np.concatenate([[0.0], estimates])
    return np.array([0.0, 0.5, 1.0, 1.5])


def worth_keeping(model: BackoffModel, counts: Ints, threshold: float) -> Flags:
    """Stolcke's criterion: all words, and each n-gram whose loss alone would add `threshold` nats or more."""
    frequency = counts / counts[ROOT]
    keep = np.ones(len(model.keys), dtype=bool)
    extended = np.zeros_like(keep)
    for level in reversed(model.orders[1:]):
        parents, _ = model.split(level)
        own, lower = model.probability[level], model.lower_order(level)
        unseen = np.maximum(model.left_over(parents, own)[parents], 0.0)
        unseen_lower = np.maximum(model.left_over(parents, lower)[parents], 0.0)
        backoff = (unseen + own) / (unseen_lower + lower)
        loss = own * np.log(own / (backoff * lower)) + unseen * np.log(model.backoff[parents] / backoff)
        keep[level] = extended[level] | (frequency[parents] * loss >= threshold)
        extended[parents[keep[level]]] = True

    return keep


def repeated_or_unlikely(model: BackoffModel, counts: Ints, among: Flags) -> Flags:
    """The n-grams that may stay without letting the likeliest arcs retrace a sentence that was said once.

    Those of three words or more must occur twice. A pair that occurs once must be less likely than one that
    recurs after the same word.
    """
    keep = among & (counts > 1)
    keep[: model.orders[0].stop] = True
    for pairs in model.orders[1:2]:
        first_words, _ = model.split(pairs)
        likeliest = np.zeros(len(counts))
        np.maximum.at(likeliest, first_words, model.probability[pairs] * keep[pairs])
        # The margin outweighs what G adds to break ties between words that sound alike.
        keep[pairs] |= among[pairs] & (1.2 * model.probability[pairs] < likeliest[first_words])
    return keep


def with_fitting_backoffs(model: BackoffModel) -> BackoffModel:
    """After its probabilities have changed."""
    return prune(model, np.ones(len(model.keys), bool))


def prune(model: BackoffModel, keep: Flags) -> BackoffModel:
    """With only the n-grams to `keep`, which must include their histories, and backoff weights to match."""
    pruned = BackoffModel(model.size)
    renumbered = np.cumsum(keep) - 1
    for level in model.orders:
        kept = level.start + np.flatnonzero(keep[level])
        if not len(kept):
            break
        parents, words = model.split(kept)
        parents = renumbered[parents]
        nodes = pruned.add_order(parents * model.size + words, model.probability[kept])
        if parents[0] != ROOT:
            unseen = pruned.left_over(parents, model.probability[kept])[parents]
            unseen_lower = pruned.left_over(parents, pruned.lower_order(nodes))[parents]
            pruned.backoff[parents] = np.maximum(unseen, TINY) / np.maximum(unseen_lower, TINY)
    return pruned
