"""Whether a corpus has changed since it was read. Standard library only: every run asks."""

import json
import os
from collections.abc import Collection, Mapping
from pathlib import Path

from hubbub.digests import Digests, digest_of

RECORD = "inputs.json"
OUTPUT_FOLDERS = ("results", "work", "logs")
"""What a run adds to the folder that it is started in."""


def is_hidden(name: str) -> bool:
    """Whether a name is one that the operating system or an editor leaves among a user's files."""
    return name.startswith((".", "~$")) or name in ("__MACOSX", "Thumbs.db")


def user_files(names: Collection[str]) -> list[str]:
    """Of the names in one folder, those that are neither hidden nor the output of a run in that folder."""
    ours = OUTPUT_FOLDERS if ".snakemake" in names else ()
    return sorted(name for name in names if not is_hidden(name) and name not in ours)


def signature(path: str, digests: Digests) -> str:
    """The digest of a file or of a folder's names, and nothing for what is missing."""
    try:
        names = os.listdir(path)  # noqa: PTH208 (a Path for each of a million files is slow)
    except (OSError, ValueError):
        return digests(path)
    return digest_of([name for name in user_files(names) if not name.endswith((".log", ".out", "~"))])


def record(folder: Path, signatures: Mapping[str, str]) -> None:
    """Store the signatures that files had when they were read."""
    (folder / RECORD).write_text(json.dumps(signatures, indent=0, sort_keys=True), encoding="ascii")


def changed(folder: Path, digests: Digests) -> bool:
    """Whether anything that `prepare` read differs now. True as well if it never finished."""
    try:
        signatures = json.loads((folder / RECORD).read_bytes())
    except (OSError, ValueError):
        return True
    return any(signature(path, digests) != old for path, old in signatures.items())
