"""Adding fillers to a trained model. They are phones without context, and the old numbers all stay."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from hubbub.acoustic.accumulator import GmmAccumulator
from hubbub.acoustic.gmm import Gmm
from hubbub.acoustic.hmm import Hmms
from hubbub.acoustic.model import AcousticModel, Mixtures
from hubbub.acoustic.phones import SILENCE, Phone, PhoneSet
from hubbub.acoustic.update import OCCUPANCY_POWER, gmm_from_accumulator
from hubbub.arrays import Floats, Ints, bounds_of
from hubbub.lang.stress import base_phone

LOOP_GAUSSIANS = 16
"""In each state of the phone loop."""


def with_silence_filler(model: AcousticModel) -> AcousticModel:
    """Indrayanti's filler: one state, which shares the mixture of the middle state of silence."""
    middle = model.hmms.pdf[(model.hmms.phone == 1) & (model.hmms.state == 1)][0]
    if model.hmms.phones.fillers("silence"):
        return model
    return replace(model, hmms=_extended(model.hmms, [Phone(SILENCE, states=1, kind="silence")], [middle]))


def with_phone_loop(model: AcousticModel) -> AcousticModel:
    """A filler for each phone. A state's Gaussians are those of all its contexts, merged into a few."""
    hmms = model.hmms
    gmm = model.gmm
    if hmms.phones.fillers("phones"):
        return model
    base_names = np.array(["", *(base_phone(p.name) if p.has_context else "" for p in hmms.phones.phones)])
    names = base_names[hmms.phone]
    units = [Phone(name, kind="phones") for name in sorted(set(names.tolist()) - {""})]
    # A pdf's number of Gaussians tells how many frames it had.
    frames = gmm.weights * (np.diff(gmm.bounds) ** (1 / OCCUPANCY_POWER))[gmm.pdf]
    rows = []
    classes = []
    for unit in units:
        for state in range(unit.states):
            gaussians = np.flatnonzero(
                np.isin(gmm.pdf, hmms.pdf[(names == unit.name) & (hmms.state == state)])
            )
            rows.append(gaussians)
            classes.append(
                _cluster(
                    gmm.means[gaussians] / np.sqrt(gmm.variances[gaussians].mean(axis=0)), frames[gaussians]
                )
            )
    bounds = bounds_of([labels.max() + 1 for labels in classes])
    old = np.concatenate(rows)
    new = np.concatenate([labels + n for labels, n in zip(classes, bounds, strict=False)])

    def merged(source: Gmm) -> Gmm:
        drawn = GmmAccumulator.drawn_from(source, frames)
        counts = np.bincount(new, frames[old])
        sums = np.zeros((bounds[-1], 2, gmm.dim))
        np.add.at(sums, new, drawn.sums[old])
        return gmm_from_accumulator(replace(source, bounds=bounds), GmmAccumulator(counts, sums))

    return extended(model, units, Mixtures(merged(gmm), model.alignment_gmm and merged(model.alignment_gmm)))


def extended(model: AcousticModel, units: Sequence[Phone], added: Mixtures) -> AcousticModel:
    """`added` has a pdf for each state of the `units`, in order."""

    def joined(old: Mixtures) -> Mixtures:
        return Mixtures(
            old.gmm.then(added.gmm),
            old.alignment_gmm and old.alignment_gmm.then(added.alignment_gmm or added.gmm),
        )

    first = model.hmms.pdf_count
    hmms = _extended(model.hmms, units, range(first, first + len(added.gmm.bounds) - 1))
    gmm, alignment_gmm = joined(Mixtures(model.gmm, model.alignment_gmm))
    groups = {name: joined(mixtures) for name, mixtures in model.groups.items()}
    return replace(model, hmms=hmms, gmm=gmm, alignment_gmm=alignment_gmm, groups=groups)


def _extended(hmms: Hmms, units: Sequence[Phone], pdfs: Sequence[int]) -> Hmms:
    bounds = bounds_of([unit.states for unit in units])
    tree = hmms.tree.with_phones([pdfs[first:end] for first, end in pairwise(bounds)])
    larger = Hmms.untrained(PhoneSet((*hmms.phones.phones, *units)), tree)
    return larger.with_transitions(np.pad(1e6 * hmms.probabilities, (0, len(larger.pdf) - len(hmms.pdf))))


def _cluster(points: Floats, weights: Floats) -> Ints:
    """Weighted k-means from the heaviest points. The classes are numbered without gaps."""
    centres = points[np.argsort(-weights, kind="stable")[:LOOP_GAUSSIANS]]
    classes = np.zeros(0, np.int64)
    for _ in range(6):
        nearest = (points @ centres.T - (centres**2).sum(axis=1) / 2).argmax(axis=1)
        classes = np.unique(nearest, return_inverse=True)[1]
        shares = (classes == np.arange(classes.max() + 1)[:, None]) * weights
        centres = shares @ points / shares.sum(axis=1, keepdims=True)
    return classes
