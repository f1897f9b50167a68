"""Choosing, on dev, what a change of background costs."""

from collections.abc import Sequence

import numpy as np

from hubbub.arrays import Ints, bounds_of
from hubbub.backgrounds.timeline import label_names, labelled_timeline
from hubbub.backgrounds.tracking import accuracy, confusion
from hubbub.corpus.utterance import Utterance
from hubbub.lang.vocabulary import Vocabulary
from hubbub.recognition.decoding import Split
from hubbub.recognition.passes import Decoder
from hubbub.scoring.sclite import count_errors
from hubbub.search.viterbi import BestPath

COSTS = (40.0, 20.0, 70.0, 10.0)
"""In log-likelihood. The first wins a tie."""
SAMPLE_FRAMES = 25_000


def tune_switch_cost(decoder: Decoder, split: Split, names: Sequence[str], vocabulary: Vocabulary) -> float:
    """The cost that tracks dev's labelled backgrounds best or, without labels, errs least in words."""
    utterances, (dev, owners) = split.utterances, split.adapted(decoder, range(len(split.utterances)))
    sample = dev.features.spread(range(len(owners)), SAMPLE_FRAMES)
    pieces = np.bincount(owners)
    truth = labelled_timeline(utterances, dev.features.bounds[bounds_of(pieces)], names)
    has_labels = len(set(label_names(utterances)) & set(names)) > 1

    def loss(cost: float) -> float:
        found = decoder.quick_paths(dev, sample, cost)
        if not has_labels:
            return word_errors(found, owners[sample], pieces, utterances, vocabulary)
        paths = [(n, path) for n, path in zip(sample, found, strict=True) if path]
        counts = np.zeros((len(names), len(names)), int)
        for n, path in paths:
            counts += confusion(truth[dev.features.span(n)], path.views, *counts.shape)
        return -accuracy(counts, names, names)

    return min(COSTS, key=loss)


def word_errors(
    paths: Sequence[BestPath | None],
    owners: Ints,
    pieces: Ints,
    utterances: Sequence[Utterance],
    vocabulary: Vocabulary,
) -> int:
    """Of the paths whose utterance, `owners[n]`, is in one piece. `pieces` counts each utterance's."""
    pairs = [
        (utterances[owner].words, [vocabulary.words[word] for word in path.words] if path else [])
        for path, owner in zip(paths, owners, strict=True)
        if pieces[owner] == 1
    ]
    return sum(counts.errors for counts in count_errors(pairs))
