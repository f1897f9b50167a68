"""Word lattices, through Kaldi's library. Acoustic costs in a stored lattice are unscaled, as in Kaldi."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from _kalpy import fstext, lat

from hubbub.arrays import Floats, Ints, Records, bounds_of
from hubbub.kaldi.fst import header

type Lattice = Any
"""kalpy's CompactLattice."""


@dataclass(frozen=True)
class RawLattice:
    """A lattice with an arc for each frame. State 0 is the start."""

    sources: Ints
    arcs: Records
    """Their weights are the graph's."""
    acoustic: Floats
    """Per arc, scaled as the search did."""
    finals: Floats

    def determinised(self, transitions: Any, beam: float, acoustic_scale: float) -> Lattice:
        """One path for each sequence of words."""
        raw, compact = lat.Lattice.from_string(self._encode()), lat.CompactLattice()
        raw.Connect()
        lat.DeterminizeLatticePhonePrunedWrapper(transitions, raw, beam, compact)
        compact.ScaleLattice(acoustic_scale=1 / acoustic_scale)
        compact.TopSort()
        return compact

    def _encode(self) -> bytes:
        """OpenFst's `vector` file: four words for each state, followed by five for each of its arcs."""
        order = np.argsort(self.sources, kind="stable")
        counts = np.bincount(self.sources, minlength=len(self.finals))
        states, arcs = bounds_of(4 + 5 * counts), self.arcs[order]
        whole = np.zeros(states[-1], "<i4")
        real, states = whole.view("<f4"), states[:-1]
        real[states], real[states + 1] = self.finals, np.where(np.isinf(self.finals), np.inf, 0)
        whole[states + 2] = counts
        at = 4 * (self.sources[order].astype(np.int64) + 1) + 5 * np.arange(len(arcs))
        whole[at], whole[at + 1], whole[at + 4] = arcs["ilabel"], arcs["olabel"], arcs["next"]
        real[at + 2], real[at + 3] = arcs["weight"], self.acoustic[order]
        return header("vector", "lattice4", 2, 0, 0, len(counts), 0) + whole.tobytes()


def write_lattices(lattices: Iterable[tuple[int, Lattice]], path: Path) -> None:
    """A Kaldi archive, whose keys are the utterances' numbers."""
    with path.open("wb") as file:
        file.writelines(b"%d %s" % (number, lattice.write_to_string()) for number, lattice in lattices)


def read_lattices(path: Path) -> Iterator[tuple[int, Lattice]]:
    with path.open("rb") as file:  # Kaldi would read a pipe or an option into an unusual path.
        reader = lat.SequentialCompactLatticeReader(f"ark:/dev/fd/{file.fileno()}")
        while not reader.Done():
            yield int(reader.Key()), lat.CompactLattice(reader.Value())
            reader.Next()
        reader.Close()


def without_alignment(lattice: Lattice) -> Lattice:
    """A lighter copy, for when only the words matter."""
    copy = lat.CompactLattice(lattice)
    fstext.RemoveAlignmentsFromCompactLattice(copy)
    return copy


def weighted(lattice: Lattice, lm_weight: float, word_penalty: float) -> Lattice:
    copy = lat.CompactLattice(lattice)
    copy.ScaleLattice(acoustic_scale=1 / lm_weight)
    lat.AddWordInsPenToCompactLattice(word_penalty, copy)
    return copy


def best_words(lattice: Lattice) -> list[int]:
    path = lat.CompactLattice()
    lat.CompactLatticeShortestPath(lattice, path)
    return [word for word in lat.CompactLatticeToWordAlignment(path)[1] if word]
