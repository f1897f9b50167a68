"""Snakemake does not see a change in an imported module, so rules name the code that they run."""

import zlib
from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]


@cache
def code_digest(packages: str) -> int:
    """Of the source in the given packages, whose names are parted by spaces."""
    files = sorted(file for name in packages.split() for file in (_PACKAGE / name).rglob("*.py"))
    return zlib.crc32(b"".join(file.read_bytes() for file in files))
