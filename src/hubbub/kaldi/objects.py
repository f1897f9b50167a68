"""Kaldi's binary encoding of numbers and matrices, and its objects in and out of kalpy."""

import struct
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from _kalpy.util import Input

from hubbub.arrays import Floats

BINARY = b"\0B"
"""What a binary Kaldi file starts with."""
FST_COUNTS = struct.Struct("<iiQqqq")
"""The end of an OpenFst header: version, flags, properties, start, states, arcs."""
_FST_MAGIC = 2125659606


def encode_int(value: int) -> bytes:
    return struct.pack("<bi", 4, value)


def encode_array(values: Floats) -> bytes:
    """A vector or matrix, in single precision."""
    tag = b"FV " if values.ndim == 1 else b"FM "
    return tag + b"".join(map(encode_int, values.shape)) + values.astype("<f4").tobytes()


def decode_array(data: bytes, offset: int) -> tuple[Floats, int]:
    """The single-precision vector or matrix at `offset`, and where it ends."""
    layout = struct.Struct({b"FV ": "<3xxi", b"FM ": "<3xxixi"}[data[offset : offset + 3]])
    shape = layout.unpack_from(data, offset)
    values = np.ndarray(shape, "<f4", data, offset + layout.size)
    return values, offset + layout.size + values.nbytes


def fst_header(
    kind: str, arc_type: str, version: int, flags: int, start: int, states: int, arcs: int
) -> bytes:
    """The start of any OpenFst file. Its only stated property is that it has a known number of states."""
    names = b"".join(struct.pack("<i", len(name)) + name.encode() for name in (kind, arc_type))
    return struct.pack("<i", _FST_MAGIC) + names + FST_COUNTS.pack(version, flags, 1, start, states, arcs)


def write_matrix(matrix: Floats, path: Path) -> None:
    path.write_bytes(BINARY + encode_array(matrix))


def read_matrix(path: Path) -> Floats:
    return decode_array(path.read_bytes(), len(BINARY))[0].copy()


def load(kind: Any, data: bytes, *, binary: bool) -> Any:
    """A kalpy object of class `kind` from its serialised form. kalpy reads from files only."""
    with tempfile.NamedTemporaryFile() as file:
        file.write(data)
        file.flush()
        source = Input()
        loaded = kind()
        source.Open(file.name)
        loaded.Read(source.Stream(), binary)
        source.Close()
    return loaded
