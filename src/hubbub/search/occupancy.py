"""The forward-backward pass over a lattice."""

import numpy as np

from hubbub.arrays import Floats, Ints, Records
from hubbub.jit import kernel
from hubbub.kaldi.lattice import RawLattice


def occupancies(
    lattice: RawLattice, pdf: Ints, sound: Ints, reference: Ints, boost: float
) -> tuple[Ints, Ints, Floats]:
    """(frame, pdf, weight): each pdf's posterior along `reference`, which is 0 or 1, less that in the lattice.

    `pdf` and `sound` go by transition id. A path gains `boost` for each frame of speech whose sound is
    not the reference's.
    """
    sources, costs = (
        lattice.sources.astype(np.int64),
        (lattice.arcs["weight"] + lattice.acoustic).astype(float),
    )
    return _occupancies(sources, lattice.arcs, costs, lattice.finals, pdf, sound, reference, boost)


@kernel
def _occupancies(
    sources: Ints,
    arcs: Records,
    costs: Floats,
    finals: Floats,
    pdf: Ints,
    sound: Ints,
    reference: Ints,
    boost: float,
) -> tuple[Ints, Ints, Floats]:
    """An arc comes after all arcs into its source, and those of one frame lie together."""
    forward, backward, time = np.full(len(finals), -np.inf), -finals, np.zeros(len(finals), np.int32)
    forward[0] = 0
    for a in range(len(arcs)):
        source, target, label = sources[a], arcs[a]["next"], arcs[a]["ilabel"]
        time[target] = time[source] + (label > 0)
        if sound[label] and sound[label] != sound[reference[time[source]]]:
            costs[a] -= boost
        forward[target] = np.logaddexp(forward[target], forward[source] - costs[a])
    for a in range(len(arcs) - 1, -1, -1):
        backward[sources[a]] = np.logaddexp(backward[sources[a]], backward[arcs[a]["next"]] - costs[a])
    most = len(arcs) + len(reference)
    frames, pdfs, weights = np.empty(most, np.int32), np.empty(most, np.int32), np.empty(most, np.float32)
    row, count = np.zeros(pdf.max() + 1, np.int64), len(reference)
    for t in range(count):
        frames[t], pdfs[t], weights[t] = t, pdf[reference[t]], 1
    for a in range(len(arcs)):
        if arcs[a]["ilabel"]:
            t, own = time[sources[a]], pdf[arcs[a]["ilabel"]]
            at = t if pdfs[t] == own else row[own]
            if frames[at] != t or pdfs[at] != own:
                at, count = count, count + 1
                frames[at], pdfs[at], weights[at], row[own] = t, own, 0, at
            weights[at] -= np.exp(forward[sources[a]] - costs[a] + backward[arcs[a]["next"]] - backward[0])
    return frames[:count], pdfs[:count], weights[:count]
