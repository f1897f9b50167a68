"""The one EM loop that trains every stage."""

import logging
from collections.abc import Callable
from functools import partial, reduce
from operator import add
from typing import NamedTuple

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
_BATCH_FRAMES = 400_000

type Realign = Callable[[int, Gmm], Ints]
"""From an iteration's number and mixtures to an alignment."""


class Fitted(NamedTuple):
    gmm: Gmm
    alignment: Ints
    curve: list[float]
    """Each iteration's log-likelihood per frame."""


def run_em(
    space: Space,
    hmms: Hmms,
    alignment: Ints,
    schedule: Schedule,
    realign: Realign | None = None,
    ties: Ints | None = None,
) -> Fitted:
    """From one Gaussian per pdf to the schedule's mixtures. Each iteration is a checkpoint.

    For the schedule's first iterations, pdf p is the same as pdf `ties[p]`.
    """

    def update(iteration: int, gmm: Gmm, alignment: Ints) -> tuple[Gmm, float]:
        tied = ties if iteration < schedule.tied else None
        pdfs = (hmms.pdf if tied is None else np.append(tied, -1)[hmms.pdf])[alignment]
        counting = partial(count, gmm, space.features, space.features, pdfs, space.workers)
        moments = space.team.total(f"moments{iteration}", counting)
        require_aligned(moments.counts)
        occupancy = gmm.per_pdf(moments.counts)
        per_frame = float(moments.log_likelihood / occupancy.sum())
        log.debug("iteration %d: %d Gaussians, log-likelihood %.3f", iteration, len(gmm.weights), per_frame)
        gmm = reestimate(gmm, moments, SMOOTHING)
        if iteration < schedule.growing:
            total = schedule.gaussians_after(iteration, hmms.pdf_count)
            gmm = split(gmm, occupancy, total, np.random.default_rng(iteration))
        return gmm if tied is None else gmm.select(tied), per_frame

    gmm, curve = Gmm.standard(hmms.pdf_count, space.features.frames.shape[1]), []
    for iteration in progress(range(schedule.iterations), schedule.iterations, "iterations"):
        if realign and iteration in schedule.realign:
            alignment = realign(iteration, gmm)
        if iteration in schedule.adapt:
            gmm = space.adapt(hmms, gmm, alignment)
        gmm, per_frame = space.team.keep(f"gmm{iteration}", partial(update, iteration, gmm, alignment))
        curve.append(per_frame)
    return Fitted(gmm, alignment, curve[1:])  # The first mixtures have seen no data.


def count(gmm: Gmm, scored: Features, counted: Features, pdfs: Ints, workers: Workers) -> Moments:
    """The moments of the `counted` frames, shared among the Gaussians as the `scored` frames are."""

    def batch(span: slice) -> Moments:
        shares = posteriors(gmm, scored.frames[span], pdfs[span])
        return Moments.of(counted.frames[span], shares, len(gmm.weights))

    return reduce(add, workers.map(batch, map(scored.span_of, batches(scored.bounds, _BATCH_FRAMES))))


def unadapted_mixtures(space: Space, gmm: Gmm, pdfs: Ints) -> Gmm | None:
    """The same Gaussians, each re-estimated on its frames as they were before any speakers' transforms."""
    if space.unadapted is space.features:
        return None
    counting = partial(count, gmm, space.features, space.unadapted, pdfs, space.workers)
    return reestimate(gmm, space.team.total("unadapted", counting), SMOOTHING, min_count=0)


def require_aligned(counts: np.ndarray) -> None:
    if not counts.any():
        raise InputError(
            "No training utterance aligns with its transcript. Do the words belong to this audio?"
        )
