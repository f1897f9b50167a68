"""A verdict on each phone and word of a prompted utterance."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from hubbub.assessment.gop import PhoneLikelihoods, PromptWord
from hubbub.assessment.regressor import ScoreRegressor, regressor_features
from hubbub.corpus.utterance import Mark
from hubbub.lang.lexicon import Lexicon
from hubbub.lang.stress import base_phone

MARGIN = 25.0
"""The log-likelihood by which another sound must win to be recognised in the phone's place."""
SQUEEZED = 3
"""Frames. A phone that loses, and got no more than it must have, was left out."""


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
    """Never for a word without a pronunciation."""
    heard: tuple[str, ...]
    """With any extra sounds that adjoin it."""
    near_miss: str | None
    """Another word of the lexicon that sounds like what was heard."""
    phones: tuple[PhoneVerdict, ...]


@dataclass(frozen=True)
class Assessment:
    words: tuple[WordVerdict, ...]
    extras: tuple[Mark, ...]
    """Sounds before, between and after the words."""


class PronunciationJudge:
    def __init__(
        self, sounds: Sequence[str], lexicon: Lexicon, regressors: Mapping[bool, ScoreRegressor]
    ) -> None:
        """`regressors` are by whether the speaker has a transform. `lexicon` has the near misses."""
        self._sounds = np.array([*sounds, ""])
        self._regressors = regressors
        self._by_sound = {
            tuple(map(base_phone, each.phones)): word
            for word, entry in lexicon.entries.items()
            for each in entry
        }

    def __call__(self, likelihoods: PhoneLikelihoods) -> Assessment:
        regressor = self._regressors.get(likelihoods.adapted) or next(iter(self._regressors.values()), None)
        winners = np.where(likelihoods.frames > SQUEEZED, likelihoods.rivals.argmax(axis=1), -1)
        recognised = self._sounds[np.where(likelihoods.margin < -MARGIN, winners, likelihoods.sound)].tolist()
        scores = (
            regressor(regressor_features(likelihoods)).tolist()
            if regressor and recognised
            else [None] * len(recognised)
        )
        phones: list[list[PhoneVerdict]] = [[] for _ in likelihoods.words]
        for word, mark, gop, score, sound in zip(
            likelihoods.word, likelihoods.phones, likelihoods.gop.tolist(), scores, recognised, strict=True
        ):
            phones[word].append(PhoneVerdict(mark.label, mark.start, mark.end, gop, score, sound))
        by_start = {mark.start: mark for mark in likelihoods.extras}
        by_end = {mark.end: mark for mark in likelihoods.extras}
        ends = {word.end for word in likelihoods.words}

        def verdict_on(prompted: PromptWord, mark: Mark, verdicts: list[PhoneVerdict]) -> WordVerdict:
            before: list[str] = []
            after: list[str] = []
            start = mark.start
            end = mark.end
            while extra := by_start.get(end):
                after.append(extra.label)
                end = extra.end
            while extra := by_end.get(start):
                before.insert(0, extra.label)
                start = extra.start
            before = [] if start in ends else before  # Sounds that join two words go with the first.
            said = (*before, *(phone.heard for phone in verdicts if phone.heard), *after)
            right = said in {
                tuple(map(base_phone, pronunciation)) for pronunciation in prompted.pronunciations
            }
            near_miss = None if right else self._by_sound.get(said)
            if regressor and verdicts:
                right = min(phone.score or 0 for phone in verdicts) >= regressor.accept_from and not near_miss
            accepted = right and bool(verdicts)
            return WordVerdict(mark.label, mark.start, mark.end, accepted, said, near_miss, tuple(verdicts))

        return Assessment(
            tuple(map(verdict_on, likelihoods.prompt, likelihoods.words, phones)), tuple(likelihoods.extras)
        )
