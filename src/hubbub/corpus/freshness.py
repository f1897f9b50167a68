"""Whether a corpus has changed since it was prepared. Standard library only: every run asks."""

import json
import os
import stat
import zlib
from collections.abc import Mapping
from pathlib import Path

RECORD = "inputs.json"
OUTPUT_FOLDERS = ("results", "work", "logs")  # what a run adds to a corpus that it is started in


def is_hidden(name: str) -> bool:
    """Whether a name is one that the operating system or an editor leaves among a user's files."""
    return name.startswith((".", "~$")) or name in ("__MACOSX", "Thumbs.db")


def _may_matter(name: str) -> bool:
    """A new config, log or backup in a corpus's folder is no reason to train again."""
    return not (is_hidden(name) or name in OUTPUT_FOLDERS or name.endswith((".yaml", ".log", ".out", "~")))


def signature(path: str | Path) -> str:
    """Size and time for a file, a digest of its names for a folder, and nothing for what is missing."""
    try:
        status = os.stat(path)  # noqa: PTH116 (a Path for each of a million files is slow)
        if not stat.S_ISDIR(status.st_mode):
            return f"{status.st_size} {status.st_mtime_ns}"
        names = sorted(filter(_may_matter, os.listdir(path)))  # noqa: PTH208
        return f"folder {zlib.crc32(os.fsencode('/'.join(names)))}"
    except (OSError, ValueError):
        return ""


def record(folder: Path, signatures: Mapping[str, str]) -> None:
    """Store the signatures that files had when they were read."""
    (folder / RECORD).write_text(json.dumps(signatures, indent=0, sort_keys=True), encoding="ascii")


def changed(folder: Path) -> bool:
    """Whether anything that `prepare` read differs now. True as well if it never finished."""
    try:
        signatures = json.loads((folder / RECORD).read_bytes())
    except (OSError, ValueError):
        return True
    return any(signature(path) != old for path, old in signatures.items())
