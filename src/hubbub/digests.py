"""Digests of files' contents, cached as git caches them. Standard library only: every run asks."""

import hashlib
import json
import os
import stat
import time
from pathlib import Path

from hubbub.files import write_text

_TICK_NS = 20_000_000
"""A file that changed so recently could change again without any of its times changing."""
_COARSE_TICK_NS = 2_000_000_000
"""The same on storage that keeps whole seconds."""


def digest_of(value: object) -> str:
    """Of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:32]


def file_digest(path: str | Path) -> str:
    """SHA-256, as `sha256sum` prints it."""
    with open(path, "rb") as file:  # noqa: PTH123 (a Path for each of a million files is slow)
        return hashlib.file_digest(file, "sha256").hexdigest()


class Digests:
    """Reads a file again only if its size, its inode or one of its times has changed.

    A program can set a file's modification time back, but not its change time.
    """

    def __init__(self, cache: dict[str, list[str]] | None = None) -> None:
        self.cache = cache or {}
        """For each path, the status that the file had, and its digest."""
        self.added: dict[str, list[str]] = {}
        """The part of the cache that this object computed."""

    @classmethod
    def load(cls, path: Path) -> "Digests":
        try:
            return cls(json.loads(path.read_bytes()))
        except (OSError, ValueError):
            return cls()

    def save(self, path: Path) -> None:
        write_text(path, json.dumps(self.cache))

    def __call__(self, path: str | Path, *, settled: bool = False) -> str:
        """Empty for what is no readable file. A `settled` file is one that nobody is writing to."""
        name = os.fspath(path)
        try:
            status = os.stat(name)  # noqa: PTH116
            if not stat.S_ISREG(status.st_mode):
                return ""
            signature = f"{status.st_size} {status.st_ino} {status.st_mtime_ns} {status.st_ctime_ns}"
            cached = self.cache.get(name)
            if cached and cached[0] == signature:
                return cached[1]
            tick = _TICK_NS if status.st_ctime_ns % 10**9 else _COARSE_TICK_NS
            settled = settled or time.time_ns() - status.st_ctime_ns > tick
            digest = file_digest(name)
        except (OSError, ValueError):
            return ""
        if settled:
            self.cache[name] = self.added[name] = [signature, digest]
        return digest
