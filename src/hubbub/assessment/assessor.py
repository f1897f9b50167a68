"""A verdict on each phone and word of a prompted utterance."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hubbub.acoustic.model import AcousticModel
from hubbub.assessment.goodness import Measured, Measurer, Prompted
from hubbub.assessment.mapping import Mapping, describe
from hubbub.corpus.utterance import Mark
from hubbub.events.tags import split_at_words
from hubbub.frontend.features import Features
from hubbub.lang.lexicon import Lexicon
from hubbub.lang.stress import bare
from hubbub.workers import Workers

MARGIN = 25.0
"""The log-likelihood by which another sound must win to count as heard instead."""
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


class Assessor:
    def __init__(
        self, model: AcousticModel, lexicon: Lexicon, workers: Workers, mapping: Mapping | None = None
    ) -> None:
        self.measure, self.mapping, self._lexicon = Measurer(model, workers), mapping, lexicon
        self._by_sound = {
            tuple(map(bare, way.phones)): word for word, ways in lexicon.entries.items() for way in ways
        }

    def __call__(self, raw: Features, prompts: Sequence[Sequence[str]]) -> list[Assessment | None]:
        """`prompts` are normalised words. None for an utterance that does not align."""
        return [
            self.judge(measured) if measured else None
            for measured in self.measure(raw, list(map(self.prompt, prompts)))
        ]

    def prompt(self, words: Sequence[str]) -> list[Prompted]:
        entries = self._lexicon.entries
        return [
            Prompted(word, tuple(way.phones for way in entries.get(word, ())))
            for word in split_at_words(words)[0]
        ]

    def judge(self, measured: Measured) -> Assessment:
        sounds = np.array([*self.measure.sounds, ""])
        winners = np.where(measured.frames > SQUEEZED, measured.rivals.argmax(axis=1), -1)
        heard = sounds[np.where(measured.margin < -MARGIN, winners, measured.sound)].tolist()
        scores = self.mapping(describe(measured)).tolist() if self.mapping and heard else [None] * len(heard)
        phones: list[list[PhoneVerdict]] = [[] for _ in measured.words]
        for word, mark, gop, score, sound in zip(
            measured.word, measured.phones, measured.gop.tolist(), scores, heard, strict=True
        ):
            phones[word].append(PhoneVerdict(*mark, gop, score, sound))
        by_start, by_end = ({mark[edge]: mark for mark in measured.extras} for edge in (1, 2))
        ends = {word.end for word in measured.words}

        def verdict_on(prompted: Prompted, mark: Mark, own: list[PhoneVerdict]) -> WordVerdict:
            before, after, start, end = list[str](), list[str](), mark.start, mark.end
            while extra := by_start.get(end):
                after, end = [*after, extra.label], extra.end
            while extra := by_end.get(start):
                before, start = [extra.label, *before], extra.start
            before = [] if start in ends else before  # Sounds that join two words go with the first.
            said = (*before, *(phone.heard for phone in own if phone.heard), *after)
            right = said in {tuple(map(bare, way)) for way in prompted.ways}
            near_miss = None if right else self._by_sound.get(said)
            if self.mapping and own:
                right = min(phone.score or 0 for phone in own) >= self.mapping.accept_from and not near_miss
            return WordVerdict(*mark, right and bool(own), said, near_miss, tuple(own))

        return Assessment(
            tuple(map(verdict_on, measured.prompt, measured.words, phones)), tuple(measured.extras)
        )
