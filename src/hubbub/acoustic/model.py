"""An acoustic model, and its folder of ordinary Kaldi files."""

import struct
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hubbub.acoustic.gmm import Gmm
from hubbub.acoustic.hmm import Hmms
from hubbub.arrays import Floats, bounds_of
from hubbub.kaldi.objects import (
    BINARY,
    decode_array,
    encode_array,
    encode_int,
    read_matrix,
    write_matrix,
)

_PARTS = (b"<DiagGMM> <GCONSTS> ", b"<WEIGHTS> ", b"<MEANS_INVVARS> ", b"<INV_VARS> ")
_END = b"</DiagGMM> "


@dataclass(frozen=True)
class AcousticModel:
    hmms: Hmms
    gmm: Gmm
    projection: Floats
    """[dim, window × front end's dim]: from spliced frames to the features that `gmm` describes."""
    unadapted: Gmm | None = None
    """After speaker-adaptive training, the mixtures for a speaker who has no transform yet."""

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.hmms.save(folder)
        write_matrix(self.projection, folder / "final.mat")
        write_mdl(self.hmms, self.gmm, folder / "final.mdl")
        if self.unadapted:
            write_mdl(self.hmms, self.unadapted, folder / "final.alimdl")

    @classmethod
    def load(cls, folder: Path) -> "AcousticModel":
        gmm = decode_gmm((folder / "final.mdl").read_bytes())
        other = folder / "final.alimdl"
        unadapted = decode_gmm(other.read_bytes()) if other.exists() else None
        return cls(Hmms.load(folder), gmm, read_matrix(folder / "final.mat"), unadapted)


def write_mdl(hmms: Hmms, gmm: Gmm, path: Path) -> None:
    precisions = 1 / gmm.variances
    constants = gmm.packed.constants - 0.5 * (gmm.means**2 * precisions).sum(axis=1)
    arrays = (constants, gmm.weights, gmm.means * precisions, precisions)
    with path.open("wb") as file:
        file.write(BINARY + hmms.transitions.__getstate__()[0])
        file.write(b"<DIMENSION> " + encode_int(gmm.dim) + b"<NUMPDFS> " + encode_int(hmms.pdf_count))
        for own in map(slice, gmm.bounds, gmm.bounds[1:]):
            file.writelines(tag + encode_array(array[own]) for tag, array in zip(_PARTS, arrays, strict=True))
            file.write(_END)


def decode_gmm(mdl: bytes) -> Gmm:
    """The mixtures of a binary model file."""
    at = mdl.index(b"<NUMPDFS> ") + len(b"<NUMPDFS> ") + 5
    parts: list[list[Floats]] = [[] for _ in _PARTS]
    for _ in range(*struct.unpack("<i", mdl[at - 4 : at])):
        for tag, arrays in zip(_PARTS, parts, strict=True):
            array, at = decode_array(mdl, at + len(tag))
            arrays.append(array)
        at += len(_END)
    _, weights, scaled, precisions = (np.concatenate(arrays, dtype=np.float64) for arrays in parts)
    return Gmm(bounds_of([len(array) for array in parts[0]]), weights, scaled / precisions, 1 / precisions)
