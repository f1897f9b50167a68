"""Telling where an alignment needs a look."""

from collections.abc import Iterator, Sequence

import numpy as np

from hubbub.acoustic.gmm import Gmm
from hubbub.acoustic.hmm import Hmms
from hubbub.acoustic.phones import UNKNOWN
from hubbub.acoustic.scorer import log_likelihoods
from hubbub.acoustic.segments import phone_marks, word_marks
from hubbub.api.tiers import frames_of, timed
from hubbub.api.transcript import Span
from hubbub.arrays import Floats, Ints
from hubbub.corpus.utterance import Mark
from hubbub.frontend.settings import FRAME_SECONDS
from hubbub.search.viterbi import Observations

STEP = 5
"""One frame in so many is held against every pdf."""
USUAL_MISFIT = 8.0
"""In log-likelihood a frame. A right word stays below it, but for a frame here and there."""
MOST_EXCESS = 100.0
"""What the frames of a word or a pause may lose in all, beyond the usual."""
LONGEST_PHONE = 1.0
"""Seconds."""
NOT_ALIGNED = "not aligned"
_BATCH = 1024


def misfits(gmm: Gmm, heard: Observations, pdfs: Ints, views: Ints) -> Floats:
    """[frames]: how much likelier the best pdf is than the aligned one, in log-likelihood."""
    chosen, gaps = np.arange(0, len(pdfs), STEP), []
    for own in np.split(chosen, range(_BATCH, len(chosen), _BATCH)):
        scores = log_likelihoods(gmm, heard.frames[views[own], own])
        gaps.append(scores.max(axis=1) - scores[np.arange(len(own)), pdfs[own]])
    return np.repeat(np.concatenate(gaps), STEP)[STEP // 2 :][: len(pdfs)]


def doubts_of(alignment: Ints, hmms: Hmms, words: Sequence[str], misfit: Floats, clock: Floats) -> list[Span]:
    spoken = word_marks(alignment, hmms, words)
    found = [*_of_words(spoken, phone_marks(alignment, hmms), misfit), *_of_pauses(spoken, misfit)]
    return timed(sorted(found, key=lambda mark: mark.start), clock)


def unaligned(words: Sequence[str], clock: Floats) -> list[Span]:
    """The doubt about words that do not fit their frames at all."""
    start, end = (round(float(time), 3) for time in (clock[0], clock[-1] + FRAME_SECONDS))
    return [Span(f"{NOT_ALIGNED}: {' '.join(words)}", start, end)] if words else []


def _of_words(words: Sequence[Mark], phones: Sequence[Mark], misfit: Floats) -> Iterator[Mark]:
    bounds = np.searchsorted([phone.start for phone in phones], [*(word.start for word in words), np.inf])
    for word, first, end in zip(words, bounds, bounds[1:], strict=False):
        if any(phone.label == UNKNOWN for phone in phones[first:end]):
            yield word._replace(label=f"no pronunciation: {word.label}")
        elif (misfit[frames_of(word)] - USUAL_MISFIT).sum() > MOST_EXCESS:
            yield word._replace(label=f"poor fit: {word.label}")
        elif end - first > 1 and max(phone.end - phone.start for phone in phones[first:end]) > LONGEST_PHONE:
            yield word._replace(label=f"very long phone: {word.label}")


def _of_pauses(words: Sequence[Mark], misfit: Floats) -> Iterator[Mark]:
    starts, ends = (
        [0.0, *(word.end for word in words)],
        [*(w.start for w in words), len(misfit) * FRAME_SECONDS],
    )
    for start, end in zip(starts, ends, strict=True):
        pause = Mark("sound that is not in the transcript", start, end)
        if (misfit[frames_of(pause)] - USUAL_MISFIT).clip(0).sum() > MOST_EXCESS:
            yield pause
