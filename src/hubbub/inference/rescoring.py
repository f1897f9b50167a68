"""Mixing a network's scores into a lattice."""

from dataclasses import replace

import numpy as np

from hubbub.arrays import Floats, Ints, Records
from hubbub.jit import kernel
from hubbub.kaldi.lattice import RawLattice
from hubbub.network import Network

WEIGHT = 0.5
"""The network's share of each acoustic score."""


def rescored(
    lattice: RawLattice, network: Network, frames: Floats, pdf: Ints, acoustic_scale: float
) -> RawLattice:
    """`pdf` goes by transition id. A filler, which the network does not know, keeps the Gaussians' score."""
    pdfs, acoustic = pdf[lattice.arcs["ilabel"]], lattice.acoustic.astype(np.float64)
    known = np.flatnonzero((pdfs >= 0) & (pdfs < network.output_dim))
    times = _times(lattice.sources.astype(np.int64), lattice.arcs, len(lattice.finals))[known]
    change = -acoustic_scale * network.outputs_at(frames, times, pdfs[known]) - acoustic[known]
    # The network's scores hold only within a frame, so each frame's mean stays as it was.
    change -= (np.bincount(times, change) / np.bincount(times).clip(1))[times]
    acoustic[known] += WEIGHT * change
    return replace(lattice, acoustic=acoustic)


@kernel
def _times(sources: Ints, arcs: Records, states: int) -> Ints:
    """The frame of each arc. An arc comes after all arcs into its source."""
    time = np.zeros(states, np.int32)
    for a in range(len(arcs)):
        time[arcs[a]["next"]] = time[sources[a]] + (arcs[a]["ilabel"] > 0)
    return time[sources]
