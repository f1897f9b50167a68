"""Choosing, on dev, what a change of background costs."""

from collections.abc import Sequence

import numpy as np

from hubbub.arrays import Ints, bounds_of
from hubbub.backgrounds.timeline import label_names, labelled_timeline
from hubbub.backgrounds.tracking import accuracy, confusion
from hubbub.corpus.utterance import Utterance
from hubbub.lang.vocabulary import Vocabulary
from hubbub.recognition.passes import Decoder, Speech
from hubbub.scoring.sclite import count_errors
from hubbub.workers import Workers

COSTS = (40.0, 20.0, 70.0, 10.0)
"""In log-likelihood. The first wins a tie."""
SAMPLE_FRAMES = 25_000


def tune_switch_cost(
    decoder: Decoder,
    dev: Speech,
    utterances: Sequence[Utterance],
    owners: Ints,
    names: Sequence[str],
    vocabulary: Vocabulary,
    workers: Workers,
) -> float:
    """The cost that tracks dev's labelled backgrounds best or, without labels, errs least in words.

    `dev` is in pieces, and `owners` has the utterance of each.
    """
    sample = dev.features.spread(range(len(owners)), SAMPLE_FRAMES)
    pieces = np.bincount(owners)
    truth = labelled_timeline(utterances, dev.features.bounds[bounds_of(pieces)], names)
    has_labels = len(set(label_names(utterances)) & set(names)) > 1

    def loss(cost: float) -> float:
        found = workers.map(lambda n: decoder.quick_path(dev.heard(n), cost), sample)
        paths = [(n, path) for n, path in zip(sample, found, strict=True) if path]
        if not has_labels:
            whole = [(utterances[owners[n]], path) for n, path in paths if pieces[owners[n]] == 1]
            pairs = [(u.words, [vocabulary.words[word] for word in path.words]) for u, path in whole]
            return sum(counts.errors for counts in count_errors(pairs))
        counts = np.zeros((len(names), len(names)), int)
        for n, path in paths:
            counts += confusion(truth[dev.features.span(n)], path.views, *counts.shape)
        return -accuracy(counts, names, names)

    return min(COSTS, key=loss)
