"""The first alignment, made without any model."""

from collections.abc import Sequence

import numpy as np

from hubbub.acoustic.hmm import Hmms
from hubbub.arrays import Ints
from hubbub.search.substitute import Spellings


def equal_alignment(
    transcripts: Sequence[Sequence[int]], spellings: Spellings, bounds: Ints, hmms: Hmms
) -> Ints:
    """Share each utterance equally among the states of its words, with silence at both ends.

    Words take their pronunciations in turn. An utterance with fewer frames than states stays unaligned.
    """
    phones = hmms.phones
    entry_ids = [np.flatnonzero(hmms.phone == phone)[1::2] for phone in range(len(phones))]  # monophones
    alignment = np.zeros(bounds[-1], np.int32)
    for n, words in enumerate(transcripts):
        first, end = spellings.bounds[list(words)], spellings.bounds[1:][list(words)]
        spelt = spellings.symbols[first + n % (end - first)]
        ids = np.concatenate([entry_ids[phone] for phone in (1, *spelt[spelt > 0], 1)])
        frames = bounds[n + 1] - bounds[n]
        if frames >= len(ids):
            state = np.arange(frames) * len(ids) // frames
            alignment[bounds[n] : bounds[n + 1]] = ids[state] - (np.diff(state, prepend=-1) == 0)
    return alignment
