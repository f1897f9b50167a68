"""An acoustic model, and its folder of ordinary Kaldi files."""

import json
import struct
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hubbub.acoustic.gmm import Gmm
from hubbub.acoustic.hmm import Hmms
from hubbub.arrays import Flags, Floats, bounds_of
from hubbub.kaldi.objects import (
    BINARY,
    decode_array,
    encode_array,
    encode_int,
    read_matrix,
    write_matrix,
)
from hubbub.network import Network

_PARTS = (b"<DiagGMM> <GCONSTS> ", b"<WEIGHTS> ", b"<MEANS_INVVARS> ", b"<INV_VARS> ")
_END = b"</DiagGMM> "


class ModelFileError(Exception):
    """One of a model's files does not go with the others."""

    def __init__(self, name: str, cause: str) -> None:
        super().__init__(name, cause)
        self.name = name
        self.cause = cause


class Mixtures(NamedTuple):
    gmm: Gmm
    alignment_gmm: Gmm | None

    def save(self, hmms: Hmms, path: Path) -> None:
        write_mdl(hmms, self.gmm, path)
        if self.alignment_gmm:
            write_mdl(hmms, self.alignment_gmm, path.with_suffix(".alimdl"))

    @classmethod
    def load(cls, path: Path) -> "Mixtures":
        other = path.with_suffix(".alimdl")
        return cls(decode_gmm(path.read_bytes()), decode_gmm(other.read_bytes()) if other.exists() else None)

    def marginal(self, kept: Flags) -> "Mixtures":
        return Mixtures(self.gmm.marginal(kept), self.alignment_gmm and self.alignment_gmm.marginal(kept))


@dataclass(frozen=True)
class AcousticModel:
    hmms: Hmms
    gmm: Gmm
    projection: Floats
    """[dim, window × front end's dim]: from spliced frames to the features that `gmm` describes."""
    alignment_gmm: Gmm | None = None
    """After speaker-adaptive training, the mixtures for a speaker who has no transform yet."""

    groups: Mapping[str, Mixtures] = field(default_factory=dict)
    """The same Gaussians, fitted to each group of speakers."""
    network: Network | None = None

    @property
    def mixtures(self) -> Mixtures:
        return Mixtures(self.gmm, self.alignment_gmm)

    @property
    def speaker_independent_gmm(self) -> Gmm:
        """For a speaker who has no transform."""
        return self.alignment_gmm or self.gmm

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.hmms.save(folder)
        write_matrix(self.projection, folder / "final.mat")
        self.mixtures.save(self.hmms, folder / "final.mdl")
        for number, mixtures in enumerate(self.groups.values(), 1):
            mixtures.save(self.hmms, folder / f"group{number}.mdl")
        if self.network:
            self.network.save(folder / "final.net")
        if self.groups:
            (folder / "groups.json").write_text(json.dumps(list(self.groups)))

    @classmethod
    def load(cls, folder: Path) -> "AcousticModel":
        gmm, alignment_gmm = Mixtures.load(folder / "final.mdl")
        names = json.loads(path.read_text()) if (path := folder / "groups.json").exists() else []
        groups = {name: Mixtures.load(folder / f"group{n}.mdl") for n, name in enumerate(names, 1)}
        network = Network.load(path) if (path := folder / "final.net").exists() else None
        return cls(Hmms.load(folder), gmm, read_matrix(folder / "final.mat"), alignment_gmm, groups, network)

    def check_shapes(self, window_dim: int) -> None:
        """`window_dim` is the size of a window of the front end's frames."""
        hmms = self.hmms
        if len(self.gmm.bounds) - 1 != hmms.pdf_count or hmms.phone.max() != len(hmms.phones) - 1:
            raise ModelFileError("final.mdl", "it does not fit phones.json")
        if not hmms.fits_tree():
            raise ModelFileError("tree", "it does not fit final.mdl")
        others = {"final.alimdl": self.alignment_gmm}
        for number, mixtures in enumerate(self.groups.values(), 1):
            others |= {f"group{number}.mdl": mixtures.gmm, f"group{number}.alimdl": mixtures.alignment_gmm}
        for name, gmm in others.items():
            if gmm and (gmm.dim != self.gmm.dim or not np.array_equal(gmm.bounds, self.gmm.bounds)):
                raise ModelFileError(name, "it does not fit final.mdl")
        if self.projection.shape != (self.gmm.dim, window_dim):
            raise ModelFileError("final.mat", "it does not fit final.mdl and the front end")
        if self.network and (
            self.network.input_dim != self.gmm.dim or self.network.output_dim > hmms.pdf_count
        ):
            raise ModelFileError("final.net", "it does not fit final.mdl")

    def marginal(self, kept: Flags) -> "AcousticModel":
        """Over only some rows of the projection. Any network needs them all, and is left behind."""
        gmm, alignment_gmm = self.mixtures.marginal(kept)
        groups = {name: mixtures.marginal(kept) for name, mixtures in self.groups.items()}
        return AcousticModel(self.hmms, gmm, self.projection[kept], alignment_gmm, groups)


def write_mdl(hmms: Hmms, gmm: Gmm, path: Path) -> None:
    precisions = 1 / gmm.variances
    constants = gmm.packed.constants - 0.5 * (gmm.means**2 * precisions).sum(axis=1)
    arrays = (constants, gmm.weights, gmm.means * precisions, precisions)
    with path.open("wb") as file:
        file.write(BINARY + hmms.transitions.encode())
        file.write(b"<DIMENSION> " + encode_int(gmm.dim) + b"<NUMPDFS> " + encode_int(hmms.pdf_count))
        for rows in map(slice, gmm.bounds, gmm.bounds[1:]):
            file.writelines(
                tag + encode_array(array[rows]) for tag, array in zip(_PARTS, arrays, strict=True)
            )
            file.write(_END)


def decode_gmm(mdl: bytes) -> Gmm:
    """The mixtures of a binary model file."""
    at = mdl.index(b"<NUMPDFS> ") + len(b"<NUMPDFS> ") + 5
    parts: list[list[Floats]] = [[] for _ in _PARTS]
    [pdf_count] = struct.unpack("<i", mdl[at - 4 : at])
    for _ in range(pdf_count):
        for tag, arrays in zip(_PARTS, parts, strict=True):
            array, at = decode_array(mdl, at + len(tag))
            arrays.append(array)
        at += len(_END)
    _, weights, scaled, precisions = (np.concatenate(arrays, dtype=np.float64) for arrays in parts)
    return Gmm(bounds_of([len(array) for array in parts[0]]), weights, scaled / precisions, 1 / precisions)
