"""Assessing pronunciation with a stored model."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hubbub.api.doubts import unaligned
from hubbub.api.hearing import Heard
from hubbub.api.stored import Stored, read
from hubbub.api.tiers import Tiers, timed
from hubbub.api.transcript import Span
from hubbub.arrays import Floats
from hubbub.assessment.assessor import Assessment, Assessor, PhoneVerdict, WordVerdict
from hubbub.assessment.mapping import Mapping
from hubbub.corpus.utterance import Mark
from hubbub.events.tags import split_at_words
from hubbub.frontend.features import Features
from hubbub.lang.lexicon import Lexicon

LONGEST = 300.0
"""Seconds. A prompt is aligned in one search."""


def assess(stored: Stored, heard: Heard, lexicon: Lexicon) -> list[Sequence[Tiers]]:
    known = Lexicon({**stored.lexicon.entries, **lexicon.entries})  # Any word may be a near miss.
    assessor = Assessor(stored.acoustic, known, stored.workers, read(stored.folder, Mapping.load))
    (numbers, firsts), pieces = np.unique(heard.owners, return_index=True), heard.features
    whole = Features(pieces.frames, pieces.bounds[np.append(firsts, -1)], pieces.speakers[firsts])
    prompts = [split_at_words(heard.utterances[n].words)[0] for n in numbers]
    found: list[Sequence[Tiers]] = [[] for _ in heard.utterances]
    for n, assessment in enumerate(assessor(whole, prompts)):
        clock = heard.clock[whole.span(n)]
        found[numbers[n]] = [
            _tiers(assessment, clock) if assessment else Tiers(doubts=unaligned(prompts[n], clock))
        ]
    return found


def _tiers(assessment: Assessment, clock: Floats) -> Tiers:
    """A word scores as its worst phone."""

    def placed[T: (WordVerdict, PhoneVerdict)](verdict: T) -> T:
        [span] = timed([Mark("", verdict.start, verdict.end)], clock)
        return replace(verdict, start=span.start, end=span.end)

    def rounded(phone: PhoneVerdict) -> PhoneVerdict:
        return replace(phone, gop=round(phone.gop, 2) + 0.0, score=phone.score and round(phone.score, 2))

    def score(phone: PhoneVerdict) -> float:
        return phone.gop if phone.score is None else phone.score

    words = [
        replace(placed(word), phones=tuple(rounded(placed(p)) for p in word.phones))
        for word in assessment.words
    ]
    return Tiers(
        words=[Span(w.word, w.start, w.end, min(map(score, w.phones), default=None)) for w in words],
        phones=[Span(p.phone, p.start, p.end, score(p)) for word in words for p in word.phones],
        doubts=[
            span._replace(label=f"extra sound: {span.label}") for span in timed(assessment.extras, clock)
        ],
        verdicts=words,
    )
