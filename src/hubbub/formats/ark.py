"""Kaldi's archives. kaldi-io gets open files, as it would run a name that looks like a pipe."""

import gzip
import importlib
import os
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from types import ModuleType

import numpy as np

from hubbub.arrays import Floats, Ints


def write_matrices(path: Path, matrices: Iterable[tuple[str, Floats]]) -> dict[str, int]:
    """Returns each key's offset, for an `scp` file. Keys are ASCII."""
    offsets = {}
    with path.open("wb") as file:
        for key, matrix in matrices:
            offsets[key] = file.tell() + len(key) + 1
            _kaldi_io().write_mat(file, matrix, key)
    return offsets


def write_alignments(path: Path, alignments: Iterable[tuple[str, Ints]]) -> None:
    """Compressed, as Kaldi's scripts keep them."""
    with gzip.open(path, "wb") as file:
        for key, alignment in alignments:
            _kaldi_io().write_vec_int(file, alignment.astype(np.int32), key)


@cache
def _kaldi_io() -> ModuleType:
    """On import it warns unless KALDI_ROOT exists, and puts that Kaldi's programs before ours on the PATH."""
    environment = dict(os.environ)
    os.environ["KALDI_ROOT"] = os.devnull
    try:
        return importlib.import_module("kaldi_io")
    finally:
        del os.environ["KALDI_ROOT"]
        os.environ.update(environment)
