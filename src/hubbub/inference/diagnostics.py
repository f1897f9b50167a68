"""Alignment diagnostics: the words and pauses that a user should check."""

from collections.abc import Iterator, Sequence

import numpy as np

from hubbub.acoustic.gmm import Gmm
from hubbub.acoustic.hmm import Hmms
from hubbub.acoustic.marks import frames_of, phone_marks, word_marks
from hubbub.acoustic.phones import UNKNOWN
from hubbub.acoustic.scorer import misfits
from hubbub.arrays import Floats
from hubbub.corpus.utterance import Mark
from hubbub.frontend.settings import FRAME_SECONDS
from hubbub.search.viterbi import BestPath, Observations
from hubbub.transcript import Span

STEP = 5
"""One frame in so many is held against every pdf."""
USUAL_MISFIT = 8.0
"""In log-likelihood a frame. A right word stays below it, but for a frame here and there."""
MOST_EXCESS = 100.0
"""What the frames of a word or a pause may lose in all, beyond the usual."""
LONGEST_PHONE = 1.0
"""Seconds."""
NOT_ALIGNED = "not aligned"


def diagnose(
    path: BestPath, observations: Observations, gmm: Gmm, hmms: Hmms, words: Sequence[str]
) -> list[Mark]:
    sampled = np.arange(0, len(path.views), STEP)
    misfit = misfits(
        gmm, observations.frames[path.views[sampled], sampled], hmms.pdf[path.alignment[sampled]]
    )
    misfit = np.repeat(misfit, STEP)[STEP // 2 :][: len(path.views)]
    spoken = word_marks(path.alignment, hmms, words)
    found = [*_of_words(spoken, phone_marks(path.alignment, hmms), misfit), *_of_pauses(spoken, misfit)]
    return sorted(found, key=lambda mark: mark.start)


def not_aligned(words: Sequence[str], clock: Floats) -> list[Span]:
    """The diagnostic for words that do not fit their frames at all."""
    return [whole_span(f"{NOT_ALIGNED}: {' '.join(words)}", clock)] if words else []


def whole_span(label: str, clock: Floats) -> Span:
    return Span(label, float(clock[0]), float(clock[-1]) + FRAME_SECONDS)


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
    starts = [0.0, *(word.end for word in words)]
    ends = [*(word.start for word in words), len(misfit) * FRAME_SECONDS]
    for start, end in zip(starts, ends, strict=True):
        pause = Mark("sound that is not in the transcript", start, end)
        if (misfit[frames_of(pause)] - USUAL_MISFIT).clip(0).sum() > MOST_EXCESS:
            yield pause
