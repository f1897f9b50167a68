"""Finding the training utterances whose transcripts belong to other audio.

Any words can be forced on any speech, so an alignment's success says nothing. But wrong words fit much worse
than right ones. So an utterance that fits badly is also aligned with the words of others, and compared.
"""

import logging
from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle

import numpy as np

from hubbub.acoustic.model import AcousticModel
from hubbub.acoustic.scorer import log_likelihoods
from hubbub.arrays import Floats, Ints
from hubbub.events.tags import Token
from hubbub.frontend.activity import LONGEST_SEGMENT
from hubbub.frontend.features import Features
from hubbub.passes import Pass
from hubbub.search.align import BEAMS, CAREFUL_BEAMS
from hubbub.training.data import TrainingSet
from hubbub.training.state import TrainingSpeech, TrainingState

log = logging.getLogger(__name__)

SUSPECT = 0.17
"""A relative misfit. Wrong transcripts have about twice as much."""
WRONG = 0.26
"""An utterance too long for decoys is wrong above this."""
THRESHOLD = 0.7
"""A suspect is wrong if its misfit lies this far on the way from the usual one to that of its decoys."""
DECOYS = 3
_STEP = 4
"""One frame in so many is scored."""
_MOST_FRAMES = 2000


def relative_misfit(model: AcousticModel, frames: Floats, alignment: Ints) -> float:
    """How far the aligned pdfs fall behind each frame's best: 0 not at all, and 1 as far as a random one.

    Frames count unless both the alignment and their best pdf take them for a pause.
    """
    hmms = model.hmms
    step = max(_STEP, len(frames) // _MOST_FRAMES)
    scores = log_likelihoods(model.speaker_independent_gmm, frames[::step])
    aligned = hmms.pdf[alignment[::step]]
    is_speech = np.isin(np.arange(hmms.pdf_count), hmms.pdf[hmms.is_speech])
    counted = np.flatnonzero(is_speech[aligned] | is_speech[scores.argmax(axis=1)])
    best = scores[counted].max(axis=1)
    by_chance = (best - scores[counted][:, is_speech].mean(axis=1)).sum()
    return float((best - scores[counted, aligned[counted]]).sum() / by_chance) if by_chance else 0.0


def _find(speech: TrainingSpeech, state: TrainingState) -> list[int]:
    data = speech.data
    misfits = _misfits(speech, state.model, speech.features(state), state.alignment)
    is_suspect = (misfits > SUSPECT) & (data.lengths <= LONGEST_SEGMENT)
    suspects = replace(data, chosen=data.chosen[is_suspect])
    too_long = data.chosen[(misfits > WRONG) & ~is_suspect]
    if not len(suspects.chosen):
        return list(too_long)
    features = data.features.project(state.model.projection, speech.workers, suspects.chosen)

    def misfits_with(transcripts: Sequence[Sequence[Token]], beams: Sequence[float]) -> Floats:
        aligner = replace(suspects, transcripts=transcripts).aligner(
            state.model.hmms, speech.workers, beams=beams
        )
        return _misfits(speech, state.model, features, aligner(features, state.model.speaker_independent_gmm))

    written = np.fmin(misfits[is_suspect], misfits_with(data.transcripts, CAREFUL_BEAMS))
    decoys = np.ma.masked_invalid(
        [misfits_with(each, BEAMS) for each in _decoys(speech.whole, suspects.chosen)]
    )
    usual = np.nanmedian(misfits)
    is_wrong = written > usual + THRESHOLD * (decoys.mean(axis=0).filled(np.inf) - usual)
    log.debug("%d transcripts fit badly, and %d no better than others' words", len(written), is_wrong.sum())
    return [*suspects.chosen[is_wrong], *too_long]


def _misfits(speech: TrainingSpeech, model: AcousticModel, features: Features, alignment: Ints) -> Floats:
    """For each utterance; NaN if it did not align."""

    def misfit(n: int) -> float:
        path = alignment[features.span(n)]
        return relative_misfit(model, features[n], path) if path.any() else np.nan

    return np.fromiter(speech.workers.map(misfit, range(len(features))), float)


def _decoys(whole: TrainingSet, suspects: Ints) -> list[list[Sequence[Token]]]:
    """Copies of all the transcripts, in which each suspect has other words, of an utterance about as long."""
    decoys = [list(whole.transcripts) for _ in range(DECOYS)]
    by_length = whole.chosen[np.argsort(whole.lengths, kind="stable")].tolist()
    places = {n: place for place, n in enumerate(by_length)}
    for n in suspects.tolist():
        place = places[n]
        near = [*reversed(by_length[max(place - 30, 0) : place]), *by_length[place : place + 30]]
        others = dict.fromkeys(tuple(whole.transcripts[other]) for other in near)
        fitting = [words for words in others if words and words != tuple(whole.transcripts[n])]
        for transcripts, words in zip(decoys, cycle(fitting or [()]), strict=False):
            transcripts[n] = words
    return decoys


def _leave_out(speech: TrainingSpeech, state: TrainingState, mismatched: list[int] | None) -> None:
    if not mismatched:
        return
    state.mismatched = frozenset(map(int, mismatched))
    for n, span in zip(speech.data.chosen, speech.data.spans, strict=True):
        if n in state.mismatched:
            state.alignment[span] = 0


FIND_MISMATCHES = Pass(_find, _leave_out)
