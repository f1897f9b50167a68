"""Utterances aligned to the phones that their raters scored."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from hubbub.arrays import Floats
from hubbub.assessment.gop import PhoneLikelihoods, PromptWord, make_prompt
from hubbub.assessment.raters import Rating, assign_to_words, rating_of
from hubbub.corpus.utterance import Utterance
from hubbub.evaluation.sets import EvaluationSet
from hubbub.inference.assessor import Assessor
from hubbub.lang.lexicon import Lexicon

RATERS_ACCEPT = 1.0
"""Raters accept a word if none of its phones scores less."""
PERFECT = 1.8
"""They find no fault with a word if none of its phones scores less."""


@dataclass(frozen=True)
class RatedUtterance:
    utterance: Utterance
    rating: Rating | None
    likelihoods: PhoneLikelihoods | None

    @property
    def expert(self) -> Floats:
        """The raters' score for each aligned phone, or NaN."""
        places = self.likelihoods.places if self.likelihoods else np.zeros(0, int)
        return np.array(self.rating.scores)[places] if self.rating else np.full(len(places), np.nan)


def align_rated(
    assessor: Assessor, split: EvaluationSet, lexicon: Lexicon, ratings: Mapping[str, Rating]
) -> list[RatedUtterance]:
    """An utterance without a rating is aligned to the lexicon's pronunciations."""
    rated = [rating_of(utterance, ratings) for utterance in split.utterances]
    prompts = [make_prompt(utterance.words, lexicon) for utterance in split.utterances]
    for prompt, rating in zip(prompts, rated, strict=True):
        if rating:
            runs = assign_to_words(rating.phones, [word.pronunciations for word in prompt])
            prompt[:] = [PromptWord(w.word, (run,)) for w, run in zip(prompt, runs, strict=True) if run]
    return list(map(RatedUtterance, split.utterances, rated, assessor(split.segments, prompts)))


def lowest_of_words(scores: Floats, likelihoods: PhoneLikelihoods) -> Floats:
    """[phones] → [words that have any]"""
    return np.minimum.reduceat(scores, likelihoods.word_starts)
