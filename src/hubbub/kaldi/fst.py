"""Weighted transducers as two arrays, laid out as in OpenFst's `const` files."""

import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hubbub.arrays import Floats, Ints, Records, owners
from hubbub.jit import kernel
from hubbub.kaldi.binaries import run
from hubbub.kaldi.objects import FST_COUNTS, fst_header

ARC = np.dtype([("ilabel", "<i4"), ("olabel", "<i4"), ("weight", "<f4"), ("next", "<i4")], align=True)
STATE = np.dtype(
    [("final", "<f4"), ("first", "<u4"), ("count", "<u4"), ("epsilons", "<u4"), ("silent", "<u4")], align=True
)
"""A state's arcs are `count` from `first`. Of them, `epsilons` have no input and `silent` no output."""

_ALIGNED = 4  # The flag that pads each part of a file to 16 bytes, so that it can be memory-mapped.


class Fst(NamedTuple):
    """Weights are costs; label 0 is epsilon. A state's input-epsilon arcs come first, cheapest first."""

    states: Records
    arcs: Records
    start: int

    @property
    def sources(self) -> Ints:
        """The state that each arc leaves."""
        return owners(np.append(self.states["first"], len(self.arcs)).astype(np.int64))


def make_arcs(ilabel: Ints | int, olabel: Ints | int, weight: Floats | float, target: Ints) -> Records:
    arcs = np.empty(len(target), ARC)
    arcs["ilabel"] = ilabel
    arcs["olabel"] = olabel
    arcs["weight"] = weight
    arcs["next"] = target
    return arcs


def assemble(sources: Ints, arcs: Records, finals: Floats, start: int) -> Fst:
    """An Fst from arcs in any order, and every state's final cost."""
    states = np.zeros(len(finals), STATE)
    states["final"] = finals
    return Fst(states, _group(sources.astype(np.int32, copy=False), arcs, states), start)


@kernel
def _group(sources: Ints, arcs: Records, states: Records) -> Records:
    for a in range(len(arcs)):
        state = states[sources[a]]
        state["count"] += 1
        state["epsilons"] += arcs[a]["ilabel"] == 0
        state["silent"] += arcs[a]["olabel"] == 0
    free = np.empty((len(states), 2), np.uint32)
    first = 0
    for s in range(len(states)):
        states[s]["first"] = free[s, 0] = first
        free[s, 1] = first + states[s]["epsilons"]
        first += states[s]["count"]
    grouped = np.empty_like(arcs)
    for a in range(len(arcs)):
        part = 1 if arcs[a]["ilabel"] else 0
        at = np.int64(free[sources[a], part])
        while not part and at > states[sources[a]]["first"] and grouped[at - 1]["weight"] > arcs[a]["weight"]:
            grouped[at] = grouped[at - 1]
            at -= 1
        grouped[at] = arcs[a]
        free[sources[a], part] += 1
    return grouped


def write_fst(fst: Fst, path: Path) -> None:
    with path.open("wb") as file:
        file.write(fst_header("const", "standard", 1, _ALIGNED, fst.start, len(fst.states), len(fst.arcs)))
        for part in (fst.states, fst.arcs):
            file.write(bytes(-file.tell() % 16))
            file.write(part.data)


def read_fst(path: Path) -> Fst:
    """Memory-map an aligned `const` file."""
    data = np.asarray(np.memmap(path, np.uint8, "c"))
    end = len(fst_header("const", "standard", 0, 0, 0, 0, 0))
    *_, start, states, arcs = FST_COUNTS.unpack(data[end - FST_COUNTS.size : end].tobytes())
    parts = []
    for count, kind in ((states, STATE), (arcs, ARC)):
        begin = end + -end % 16
        end = begin + count * kind.itemsize
        parts.append(data[begin:end].view(kind))
    return Fst(parts[0], parts[1], start)


def decode_fst(data: bytes) -> Fst:
    """From any of OpenFst's files of standard arcs. Its arcs stay in the file's order."""
    plain = run("fstsymbols", "--clear_isymbols", "--clear_osymbols", stdin=data)
    if b"standard" not in plain[: len(fst_header("vector", "standard", 0, 0, 0, 0, 0))]:
        raise RuntimeError("its weights are not tropical")
    with tempfile.TemporaryDirectory() as name:
        run("fstconvert", "--fst_type=const", "--fst_align", "-", "fst", folder=Path(name), stdin=plain)
        return read_fst(Path(name, "fst"))


def encode_sorted(fst: Fst, label: str) -> bytes:
    """The `vector` file that Kaldi's scripts expect, with arcs sorted by `ilabel` or `olabel`."""
    with tempfile.TemporaryDirectory() as name:
        write_fst(fst, Path(name, "fst"))
        vector = run("fstconvert", "--fst_type=vector", "fst", folder=Path(name))
    return run("fstarcsort", f"--sort_type={label}", stdin=vector)
