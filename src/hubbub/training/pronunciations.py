"""What the training alignment says about words: which pronunciations they take, and which precede a pause."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np

from hubbub.acoustic.hmm import Hmms
from hubbub.acoustic.phones import PhoneSet
from hubbub.arrays import Floats, Ints, bounds_of
from hubbub.lang.lexicon import Lexicon, Pronunciation
from hubbub.lang.vocabulary import Vocabulary
from hubbub.training.data import TrainingSet

SMOOTHING = 2.0
"""Imagined tokens of each pronunciation, and of each word with the usual share of pauses."""


@dataclass(frozen=True)
class Usage:
    ways: dict[str, Counter[tuple[int, ...]]]
    pauses: Counter[str]
    followed: Counter[str]
    """How often each word is not the last of its utterance."""

    @classmethod
    def of(cls, data: TrainingSet, alignment: Ints, hmms: Hmms) -> "Usage":
        usage = cls(defaultdict(Counter), Counter(), Counter())
        positions = ["", *(phone.position for phone in hmms.phones.phones)]
        for n, own in zip(data.chosen, np.split(alignment, bounds_of(data.lengths)[1:-1]), strict=True):
            words = [token for token in data.transcripts[n] if isinstance(token, str)]
            phones = hmms.phone[own[hmms.opens_phone[own]]].tolist()
            firsts = [at for at, phone in enumerate(phones) if positions[phone] in ("B", "S")]
            ends = [at + 1 for at, phone in enumerate(phones) if positions[phone] in ("E", "S")]
            for word, first, end in zip(words, firsts, ends, strict=False):
                usage.ways[word][tuple(phones[first:end])] += 1
            usage.followed.update(words[: len(firsts)][:-1])
            usage.pauses.update(
                w for w, end, first in zip(words, ends, firsts[1:], strict=False) if first > end
            )
        return usage

    def weighted(self, lexicon: Lexicon, phones: PhoneSet) -> Lexicon:
        """With the probabilities of the words that were heard. The likeliest of each word's has 1."""
        entries = dict(lexicon.entries)
        for word in self.ways.keys() & entries.keys():
            ways = entries[word]
            counts = [
                self.ways[word][tuple(phones.spell(w.phones))] + SMOOTHING * w.probability for w in ways
            ]
            entries[word] = tuple(
                Pronunciation(w.phones, c / max(counts)) for w, c in zip(ways, counts, strict=True)
            )
        return Lexicon(entries)

    def pause_probabilities(self, vocabulary: Vocabulary) -> Floats:
        """[words]: that a pause follows. Epsilon and unheard words get the mean."""
        usual = (self.pauses.total() + 1) / (self.followed.total() + 2)
        return np.array(
            [(self.pauses[w] + SMOOTHING * usual) / (self.followed[w] + SMOOTHING) for w in vocabulary.words]
        )
