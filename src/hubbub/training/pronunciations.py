"""How often words take each of their pronunciations in the training alignment."""

from collections import Counter
from itertools import pairwise

import numpy as np

from hubbub.acoustic.hmm import Hmms
from hubbub.arrays import Ints, bounds_of
from hubbub.lang.lexicon import Lexicon, Pronunciation
from hubbub.training.data import TrainingSet

SMOOTHING = 2.0
"""Imagined tokens of each pronunciation."""


def with_probabilities(lexicon: Lexicon, data: TrainingSet, alignment: Ints, hmms: Hmms) -> Lexicon:
    """The likeliest of each word's pronunciations has 1."""
    heard = Counter[tuple[str, tuple[int, ...]]]()
    positions = ["", *(phone.position for phone in hmms.phones.phones)]
    for n, own in zip(data.chosen, np.split(alignment, bounds_of(data.lengths)[1:-1]), strict=True):
        words = (token for token in data.transcripts[n] if isinstance(token, str))
        phones = [phone for phone in hmms.phone[own[hmms.opens_phone[own]]].tolist() if positions[phone]]
        ends = [at + 1 for at, phone in enumerate(phones) if positions[phone] in ("E", "S")]
        heard.update(zip(words, (tuple(phones[a:b]) for a, b in pairwise([0, *ends])), strict=False))

    def weighted(word: str, ways: tuple[Pronunciation, ...]) -> tuple[Pronunciation, ...]:
        counts = [heard[word, tuple(hmms.phones.spell(w.phones))] + SMOOTHING * w.probability for w in ways]
        return tuple(Pronunciation(w.phones, n / max(counts)) for w, n in zip(ways, counts, strict=True))

    return Lexicon({word: weighted(word, ways) for word, ways in lexicon.entries.items()})
