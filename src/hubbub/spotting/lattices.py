"""Spotting from the full recogniser's lattices: the baseline, which finds only words that it can output."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from hubbub.acoustic.hmm import Hmms
from hubbub.frontend.settings import FRAME_SECONDS
from hubbub.kaldi.lattice import read_lattices, weighted
from hubbub.lang.vocabulary import Vocabulary
from hubbub.scoring.tuning import Weights
from hubbub.search.posteriors import NO_WORD, WordPosteriors, WordSlot
from hubbub.spotting.network import Hit, best_apart


def spot_in_lattices(
    path: Path,
    utterances: int,
    keywords: Collection[str],
    hmms: Hmms,
    vocabulary: Vocabulary,
    weights: Weights,
    frame_offset: float,
) -> list[list[Hit]]:
    """A hit's score is the product of its words' posteriors in the confusion network."""
    decoder = WordPosteriors(hmms, vocabulary)
    hits: list[list[Hit]] = [[] for _ in range(utterances)]
    by_first: dict[str, list[tuple[str, list[str]]]] = {}
    for keyword in keywords:
        words = keyword.split()
        by_first.setdefault(words[0], []).append((keyword, words))
    for place, lattice in read_lattices(path):
        slots = decoder.confusions(weighted(lattice, weights.lm_weight, weights.word_penalty))
        offset = place.first_frame * FRAME_SECONDS + frame_offset
        found = (
            Hit(keyword, offset + slot.start * FRAME_SECONDS, offset + end * FRAME_SECONDS, score)
            for n, slot in enumerate(slots)
            for first, posterior in slot.posteriors.items()
            for keyword, words in by_first.get(first, ())
            for end, score in _endings(slots, n, words[1:], posterior)
        )
        hits[place.utterance] += best_apart(found)
    return hits


def _endings(
    slots: Sequence[WordSlot], at: int, words: Sequence[str], score: float
) -> Iterator[tuple[float, float]]:
    """Where the `words` may end after slot `at`, passing over slots that may be empty."""
    if not words:
        yield slots[at].end, score
        return
    for later in range(at + 1, min(at + 6, len(slots))):
        if posterior := slots[later].posteriors.get(words[0]):
            yield from _endings(slots, later, words[1:], score * posterior)
        score *= slots[later].posteriors.get(NO_WORD, 0.0)
