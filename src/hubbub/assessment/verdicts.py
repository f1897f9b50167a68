"""A verdict on each phone and word of a prompted utterance."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hubbub.arrays import Floats
from hubbub.assessment.gop import PhoneLikelihoods, PromptWord, goodness
from hubbub.assessment.rater_model import RaterModel
from hubbub.corpus.utterance import Mark
from hubbub.lang.lexicon import Lexicon
from hubbub.lang.stress import base_phone

MARGIN = 25.0
"""The log-likelihood by which another sound must win to be recognised in the phone's place."""
SQUEEZED = 3
"""Frames. A phone that loses, and got no more than it must have, was left out."""
LEAST_GOP = -9.0
"""Without raters, a word is accepted from this score up."""


@dataclass(frozen=True)
class PhoneVerdict:
    phone: str
    start: float
    """Seconds into the utterance."""
    end: float
    gop: float
    """0 at best, and negative where another phone fits better."""
    score: float | None
    """On the raters' scale from 0 to 2, if the model learnt it."""
    heard: str
    """Without stress. Empty if it was left out."""


@dataclass(frozen=True)
class WordVerdict:
    word: str
    start: float
    end: float
    accepted: bool
    """Whether its score reaches the threshold."""
    heard: tuple[str, ...]
    """With any extra sounds that adjoin it."""
    near_miss: str | None
    """Another word of the lexicon that sounds like what was heard."""
    phones: tuple[PhoneVerdict, ...]
    score: float | None
    """That of its worst phone, or less if it was heard as another word. None if it has no phones."""

    @property
    def expected(self) -> tuple[str, ...]:
        """Without stress."""
        return tuple(base_phone(phone.phone) for phone in self.phones)


@dataclass(frozen=True)
class Assessment:
    words: tuple[WordVerdict, ...]
    extras: tuple[Mark, ...]
    """Sounds before, between and after the words."""


class PronunciationJudge:
    def __init__(self, sounds: Sequence[str], lexicon: Lexicon, raters: RaterModel | None) -> None:
        """`lexicon` has the near misses."""
        self._sounds = np.array([*sounds, ""])
        self._raters = raters
        self._by_sound = {
            tuple(map(base_phone, each.phones)): word
            for word, entry in lexicon.entries.items()
            for each in entry
        }

    def __call__(self, likelihoods: PhoneLikelihoods, states: Floats | None = None) -> Assessment:
        """`states` are the utterance's, if the raters' model has a network."""
        phones: list[list[PhoneVerdict]] = [[] for _ in likelihoods.words]
        for word, verdict in zip(likelihoods.word, self._phone_verdicts(likelihoods, states), strict=True):
            phones[word].append(verdict)
        words = (self._word_verdict(likelihoods, n, verdicts) for n, verdicts in enumerate(phones))
        return Assessment(tuple(words), tuple(likelihoods.extras))

    def _phone_verdicts(self, likelihoods: PhoneLikelihoods, states: Floats | None) -> list[PhoneVerdict]:
        winners = np.where(likelihoods.frames > SQUEEZED, likelihoods.rivals.argmax(axis=1), -1)
        heard = self._sounds[np.where(likelihoods.margin < -MARGIN, winners, likelihoods.sound)].tolist()
        scores = [None] * len(heard)
        if self._raters and heard:
            scores = self._raters.scores(likelihoods, states).tolist()
        return [
            PhoneVerdict(mark.label, mark.start, mark.end, gop, score, sound)
            for mark, gop, score, sound in zip(
                likelihoods.phones, likelihoods.gop.tolist(), scores, heard, strict=True
            )
        ]

    def _word_verdict(self, likelihoods: PhoneLikelihoods, n: int, phones: list[PhoneVerdict]) -> WordVerdict:
        mark = likelihoods.words[n]
        before, after = _adjoining_extras(likelihoods, mark)
        heard = (
            *(likelihoods.extras[extra].label for extra in before),
            *(phone.heard for phone in phones if phone.heard),
            *(likelihoods.extras[extra].label for extra in after),
        )
        near_miss = None if _is_pronunciation(heard, likelihoods.prompt[n]) else self._by_sound.get(heard)
        if not phones:
            return WordVerdict(*mark, False, heard, near_miss, (), None)
        if self._raters:
            score = min(phone.score or 0 for phone in phones)
            threshold = self._raters.regressor(adapted=likelihoods.adapted).accept_from
        else:
            score = min(phone.gop for phone in phones)
            threshold = LEAST_GOP
            if near_miss and likelihoods.adapted:  # Without a transform, a new channel makes many false ones.
                margins = np.append(
                    likelihoods.margin[likelihoods.word == n], likelihoods.extra_margin[before + after]
                )
                score = min(score, float(goodness(margins, SQUEEZED).min()))
        score = round(score, 2) + 0.0
        return WordVerdict(*mark, score >= threshold, heard, near_miss, tuple(phones), score)


def _is_pronunciation(sounds: tuple[str, ...], word: PromptWord) -> bool:
    return sounds in {tuple(map(base_phone, each)) for each in word.pronunciations}


def _adjoining_extras(likelihoods: PhoneLikelihoods, word: Mark) -> tuple[list[int], list[int]]:
    """The numbers of those before it and of those after it. Sounds that join two words go with the first."""
    extras = likelihoods.extras
    first = end = bisect_left(extras, word.start, key=lambda extra: extra.start)
    middle = first
    start, stop = word.start, word.end
    while end < len(extras) and math.isclose(extras[end].start, stop):
        stop = extras[end].end
        end += 1
    while first and math.isclose(extras[first - 1].end, start):
        first -= 1
        start = extras[first].start
    follows_word = any(math.isclose(other.end, start) for other in likelihoods.words)
    return [] if follows_word else list(range(first, middle)), list(range(middle, end))
