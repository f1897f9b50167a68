"""The one EM loop that trains every stage."""

import logging
from collections.abc import Callable
from functools import reduce
from operator import add

import numpy as np

from hubbub.acoustic.gmm import Gmm
from hubbub.acoustic.hmm import Hmms
from hubbub.acoustic.scorer import posteriors
from hubbub.acoustic.statistics import Moments
from hubbub.acoustic.update import reestimate, split
from hubbub.arrays import Ints
from hubbub.errors import InputError
from hubbub.frontend.features import Features, batches
from hubbub.progress import progress
from hubbub.training.schedule import Schedule
from hubbub.training.spaces import Space
from hubbub.workers import Workers

log = logging.getLogger(__name__)

SMOOTHING = 15.0
"""Frames' worth of its pdf's typical variance that each Gaussian's variance includes."""
_SHARD_FRAMES = 400_000


def run_em(
    space: Space,
    hmms: Hmms,
    alignment: Ints,
    align: Callable[[Features, Gmm], Ints],
    schedule: Schedule,
    ties: Ints | None = None,
) -> tuple[Gmm, Ints]:
    """From one Gaussian per pdf to the schedule's mixtures. Returns them with the latest alignment.

    For the schedule's first iterations, pdf p is the same as pdf `ties[p]`.
    """
    random = np.random.default_rng(0)
    gmm = Gmm.standard(hmms.pdf_count, space.features.frames.shape[1])
    pdfs = hmms.pdf[alignment]
    for iteration in progress(range(schedule.iterations), schedule.iterations, "iterations"):
        if iteration in schedule.realign:
            alignment = align(space.features, gmm)
            pdfs = hmms.pdf[alignment]
        require_aligned(alignment)
        if iteration in schedule.adapt:
            gmm = space.adapt(hmms, gmm, alignment)
        tied = ties if iteration < schedule.tied else None
        counted = pdfs if tied is None else np.append(tied, -1)[pdfs]
        moments = count(gmm, space.features, space.features, counted, space.workers)
        occupancy = gmm.per_pdf(moments.counts)
        per_frame = moments.log_likelihood / occupancy.sum()
        log.debug("iteration %d: %d Gaussians, log-likelihood %.3f", iteration, len(gmm.weights), per_frame)
        gmm = reestimate(gmm, moments, SMOOTHING)
        if iteration < schedule.growing:
            gmm = split(gmm, occupancy, schedule.gaussians_after(iteration, hmms.pdf_count), random)
        if tied is not None:
            gmm = gmm.select(tied)
    return gmm, alignment


def count(gmm: Gmm, scored: Features, counted: Features, pdfs: Ints, workers: Workers) -> Moments:
    """The moments of the `counted` frames, shared among the Gaussians as the `scored` frames are."""

    def shard(span: slice) -> Moments:
        shares = posteriors(gmm, scored.frames[span], pdfs[span])
        return Moments.of(counted.frames[span], shares, len(gmm.weights))

    return reduce(add, workers.map(shard, map(scored.span_of, batches(scored.bounds, _SHARD_FRAMES))))


def require_aligned(alignment: Ints) -> None:
    if not alignment.any():
        raise InputError(
            "No training utterance aligns with its transcript. Do the words belong to this audio?"
        )
