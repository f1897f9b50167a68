"""Word lattices, through Kaldi's library. As in Kaldi, a stored lattice's costs lack the LM weight."""

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from _kalpy import fstext, lat

from hubbub.arrays import Floats, Ints, Records, bounds_of
from hubbub.kaldi.binaries import run
from hubbub.kaldi.objects import fst_header
from hubbub.kaldi.transitions import Transitions

type Lattice = Any
"""kalpy's CompactLattice."""

CONFIDENCE_BEAM = 5.0  # Paths further behind have under 1% of the best one's probability.


@dataclass(frozen=True)
class RawLattice:
    """A lattice with an arc for each frame. State 0 is the start."""

    sources: Ints
    arcs: Records
    """Their weights are the graph's."""
    acoustic: Floats
    """Per arc, scaled as the search did."""
    finals: Floats

    def determinised(self, transitions: Transitions, beam: float, acoustic_scale: float) -> Lattice:
        """One path for each sequence of words."""
        with tempfile.NamedTemporaryFile() as file:  # kalpy never frees what its `from_string` makes.
            file.write(b"0 " + self._encode())
            file.flush()
            [(_, raw)] = _read(Path(file.name), lat.SequentialLatticeReader, lat.Lattice)
        compact = lat.CompactLattice()
        raw.Connect()
        options = lat.DeterminizeLatticePhonePrunedOptions()
        options.phone_determinize = False  # A first pass over phones takes longer than it saves.
        lat.DeterminizeLatticePhonePrunedWrapper(transitions.native, raw, beam, compact, options)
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
        return fst_header("vector", "lattice4", 2, 0, 0, len(counts), 0) + whole.tobytes()


class Place(NamedTuple):
    """What a lattice covers, and its key in an archive. A long utterance has several lattices."""

    utterance: int
    first_frame: int = 0


def write_lattice(place: Place, lattice: Lattice, archive: BinaryIO) -> None:
    archive.write(b"%d_%d %s" % (*place, lattice.write_to_string()))


def read_lattices(path: Path) -> Iterator[tuple[Place, Lattice]]:
    return _read(path, lat.SequentialCompactLatticeReader, lat.CompactLattice)


def _read(path: Path, reader_class: Any, copy: Any) -> Iterator[tuple[Place, Any]]:
    with path.open("rb") as file:  # Kaldi would read a pipe or an option into an unusual path.
        reader = reader_class(f"ark:/dev/fd/{file.fileno()}")
        while not reader.Done():
            yield Place(*map(int, reader.Key().split("_"))), copy(reader.Value())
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


def best_alignment(lattice: Lattice) -> Ints:
    return np.array(fstext.GetLinearSymbolSequence(lat.lattice_best_path(lattice))[0], np.int32)


class TimedWord(NamedTuple):
    word: int
    start: float
    """In frames."""
    end: float
    confidence: float


class Slot(NamedTuple):
    """Of a confusion network. Word 0 stands for none."""

    start: float
    end: float
    posteriors: dict[int, float]


class MbrDecoder:
    """Finds the words of least expected error in a weighted lattice, with their times and posteriors."""

    def __init__(self, transitions: Transitions, word_boundaries: str) -> None:
        self._transitions = transitions.native
        with tempfile.NamedTemporaryFile("w") as file:
            print(word_boundaries, end="", file=file, flush=True)
            self._boundaries = lat.WordBoundaryInfo(lat.WordBoundaryInfoNewOpts(), file.name)

    def __call__(self, lattice: Lattice) -> list[TimedWord]:
        lat.PruneLattice(CONFIDENCE_BEAM, lattice)
        risk = self._risk(lattice)
        found = zip(risk.GetOneBest(), risk.GetOneBestTimes(), risk.GetOneBestConfidences(), strict=True)
        return [TimedWord(word, start, end, confidence) for word, (start, end), confidence in found]

    def confusions(self, lattice: Lattice) -> list[Slot]:
        risk = self._risk(lattice)
        slots = zip(risk.GetSausageTimes(), risk.GetSausageStats(), strict=True)
        return [Slot(start, end, dict(posteriors)) for (start, end), posteriors in slots]

    def _risk(self, lattice: Lattice) -> Any:
        aligned = lat.CompactLattice()
        lat.WordAlignLattice(lattice, self._transitions, self._boundaries, 0, aligned)
        aligned.TopSort()
        return lat.MinimumBayesRisk(aligned)


def rescore(lattices: Path, old: Path, new: Path, acoustic_scale: float, output: Path) -> None:
    """Exchange the costs of one G for another's. An utterance with no path in the new one is left out."""
    if not lattices.stat().st_size:  # Kaldi takes that for a failure.
        output.touch()
        return
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for link, grammar in (("old", old), ("new", new)):
            run("fstconvert", "--fst_type=vector", grammar, folder / link)
        for link, archive in (("in", lattices), ("out", output)):
            (folder / link).symlink_to(archive.resolve())
        scale = f"--acoustic-scale={acoustic_scale}"
        run("lattice-lmrescore-pruned", scale, "old", "new", "ark:in", "ark:out", folder=folder)
