"""Classes of words that occur in the same places, and the text that they make up.

From "Mary can see the dog" and "Tom likes the fox", they give "Tom can see the fox" some probability.
"""

import numpy as np

from hubbub.arrays import Floats, Ints, bounds_of
from hubbub.jit import kernel
from hubbub.lang.backoff import END_ID

_FIRST_WORD = END_ID + 1
"""The start and the end of a sentence are classes of their own."""
_ROUNDS = 5


def cluster(tokens: Ints, count: int, random: np.random.Generator) -> Ints:
    """One of `count` classes for each id, by the exchange algorithm, from a random start.

    Each word in turn moves to the class that makes the text likeliest under a bigram of classes.
    """
    occurrences = np.bincount(tokens)
    classes = _FIRST_WORD + random.integers(count, size=len(occurrences))
    classes[:_FIRST_WORD] = np.arange(_FIRST_WORD)
    pairs = np.zeros((_FIRST_WORD + count,) * 2, np.int64)
    np.add.at(pairs, (classes[tokens[:-1]], classes[tokens[1:]]), 1)
    n = np.arange(len(tokens) + 1.0)
    n_log_n = n * np.log(n.clip(1))
    places = np.argsort(tokens, kind="stable")
    for _ in range(_ROUNDS):
        _exchange(tokens, places, bounds_of(occurrences), classes, pairs, n_log_n)
    return classes


def shuffled(tokens: Ints, classes: Ints, order: int, random: np.random.Generator) -> Ints:
    """The text, with the tokens of each class in new places.

    One token of each n-gram of that `order` stays in place. Two would give away the true text.
    """
    places = np.flatnonzero(np.arange(len(tokens)) % order != random.integers(order))
    of_place = classes[tokens[places]]
    text = tokens.copy()
    text[places[np.argsort(of_place, kind="stable")]] = tokens[
        places[np.argsort(of_place + random.random(len(places)))]
    ]
    return text


@kernel
def _exchange(tokens: Ints, places: Ints, bounds: Ints, classes: Ints, pairs: Ints, n_log_n: Floats) -> None:
    """The log-likelihood is Σ n log n over the `pairs` of classes, less twice that over the classes.

    Word w stands at `places[bounds[w]:bounds[w + 1]]`.
    """
    sizes = pairs.sum(axis=1)
    before = np.zeros(len(pairs), np.int64)
    after = np.zeros(len(pairs), np.int64)
    for word in range(_FIRST_WORD, len(classes)):
        count = bounds[word + 1] - bounds[word]
        before[:] = 0
        after[:] = 0
        repeats = 0
        for place in places[bounds[word] : bounds[word + 1]]:
            before[classes[tokens[place - 1]]] += tokens[place - 1] != word
            after[classes[tokens[place + 1]]] += tokens[place + 1] != word
            repeats += tokens[place + 1] == word
        lefts = np.flatnonzero(before)
        rights = np.flatnonzero(after)
        for sign in (-1, 1):  # Out of its class, and into the best one.
            c = classes[word]
            for other in lefts:
                pairs[other, c] += sign * before[other]
            for other in rights:
                pairs[c, other] += sign * after[other]
            pairs[c, c] += sign * repeats
            sizes[c] += sign * count
            if sign > 0:
                break
            best = -np.inf
            for c in range(_FIRST_WORD, len(pairs)):
                gain = n_log_n[pairs[c, c] + before[c] + after[c] + repeats] - n_log_n[pairs[c, c]]
                gain -= 2 * (n_log_n[sizes[c] + count] - n_log_n[sizes[c]])
                for other in lefts:
                    if other != c:
                        gain += n_log_n[pairs[other, c] + before[other]] - n_log_n[pairs[other, c]]
                for other in rights:
                    if other != c:
                        gain += n_log_n[pairs[c, other] + after[other]] - n_log_n[pairs[c, other]]
                if gain > best:
                    best = gain
                    classes[word] = c
