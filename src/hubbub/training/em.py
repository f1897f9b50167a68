"""The passes of Viterbi training: aligning, and re-estimating the mixtures."""

import logging
from dataclasses import replace
from functools import reduce
from operator import add

import numpy as np

from hubbub.acoustic.accumulator import GmmAccumulator
from hubbub.acoustic.gmm import Gmm
from hubbub.acoustic.model import AcousticModel
from hubbub.acoustic.scorer import posteriors
from hubbub.acoustic.update import reestimate, split
from hubbub.arrays import Ints
from hubbub.errors import InputError
from hubbub.frontend.features import Features, batches
from hubbub.passes import Pass
from hubbub.training.events import aligned_labels, starting_pdfs
from hubbub.training.schedule import Schedule
from hubbub.training.state import TrainingSpeech, TrainingState
from hubbub.workers import Workers

log = logging.getLogger(__name__)

type TrainingPass = Pass[TrainingSpeech, TrainingState]

SMOOTHING = 15.0
"""Frames' worth of its pdf's typical variance that each Gaussian's variance includes."""
SILENCE_BOOST = 2.0
"""Log-likelihood for each frame. In doubt a frame goes to silence, so that no word's state learns pauses."""
_BATCH_FRAMES = 400_000


def boost_silence(model: AcousticModel) -> Gmm:
    """Events are boosted too, so that they compete with silence as they do in decoding."""
    gmm = model.gmm
    hmms = model.hmms
    is_silence = np.isin(gmm.pdf, hmms.pdf[np.isin(hmms.phone, [1, *hmms.phones.events.values()])])
    return replace(gmm, weights=gmm.weights * np.exp(SILENCE_BOOST * is_silence))


def realign(speech: TrainingSpeech, state: TrainingState) -> None:
    hmms = state.model.hmms
    state.alignment = speech.align(state, boost_silence(state.model))
    if hmms.phones.events:
        state.event_labels.append(aligned_labels(speech.data, state.alignment, hmms))


def realign_trusting_marks(speech: TrainingSpeech, state: TrainingState) -> None:
    """For monophones, which are too weak to repair the marks of events."""
    state.alignment = speech.align(state, boost_silence(state.model), trusting=True)


def gmm_pass(schedule: Schedule, iteration: int) -> TrainingPass:
    """One iteration on the way from one Gaussian per pdf to the schedule's mixtures."""

    def ties(speech: TrainingSpeech, state: TrainingState) -> Ints | None:
        """For the first iterations, pdf p is the same as pdf `ties[p]`."""
        tied = iteration < schedule.tied
        return starting_pdfs(state.model.hmms, speech.data.material.events) if tied else None

    def accumulate(speech: TrainingSpeech, state: TrainingState) -> GmmAccumulator:
        tied = ties(speech, state)
        pdfs = state.pdfs if tied is None else np.append(tied, -1)[state.pdfs]
        features = speech.features(state)
        gmm = state.model.gmm
        step = schedule.frame_step(iteration, speech.whole.frame_count, len(gmm.weights))
        counted = slice((iteration - speech.frames.start) % step, None, step)
        thinned = np.full_like(pdfs, -1)
        thinned[counted] = pdfs[counted]
        return accumulate_gmm(gmm, features, features, thinned, speech.workers) * step

    def update(speech: TrainingSpeech, state: TrainingState, total: GmmAccumulator) -> None:
        require_aligned(total.counts)
        gmm = state.model.gmm
        occupancy = gmm.per_pdf(total.counts)
        per_frame = float(total.log_likelihood / occupancy.sum())
        log.debug("iteration %d: %d Gaussians, log-likelihood %.3f", iteration, len(gmm.weights), per_frame)
        if iteration:  # The first mixtures have seen no data.
            state.curve.append(per_frame)
        gmm = reestimate(gmm, total, SMOOTHING)
        if iteration < schedule.growing:
            size = schedule.gaussians_after(iteration, len(occupancy))
            gmm = split(gmm, occupancy, size, np.random.default_rng(iteration))
        tied = ties(speech, state)
        state.model = replace(state.model, gmm=gmm if tied is None else gmm.select(tied))

    return Pass(accumulate, update)


def accumulate_gmm(
    gmm: Gmm, scored: Features, counted: Features, pdfs: Ints, workers: Workers
) -> GmmAccumulator:
    """Of the `counted` frames, shared among the Gaussians as the `scored` frames are."""

    def accumulate(span: slice) -> GmmAccumulator:
        shares = posteriors(gmm, scored.frames[span], pdfs[span])
        return GmmAccumulator.of(counted.frames[span], shares, len(gmm.weights))

    return reduce(add, workers.map(accumulate, map(scored.span_of, batches(scored.bounds, _BATCH_FRAMES))))


def _accumulate_unadapted(speech: TrainingSpeech, state: TrainingState) -> GmmAccumulator | None:
    if not state.fmllr:
        return None
    adapted = speech.features(state)
    return accumulate_gmm(state.model.gmm, adapted, speech.unadapted(state), state.pdfs, speech.workers)


def _update_alignment_model(_: TrainingSpeech, state: TrainingState, total: GmmAccumulator | None) -> None:
    gmm = reestimate(state.model.gmm, total, SMOOTHING, min_count=0) if total else None
    state.model = replace(state.model, alignment_gmm=gmm)


ALIGNMENT_MODEL = Pass(_accumulate_unadapted, _update_alignment_model)
"""The same Gaussians, each re-estimated on its frames as they were before any speakers' transforms."""


def require_aligned(counts: np.ndarray) -> None:
    if not counts.any():
        raise InputError(
            "No training utterance aligns with its transcript. Do the words belong to this audio?"
        )
