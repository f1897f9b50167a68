"""Writing a file so that no reader, and no later run, finds half of it."""

import errno
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A hidden draft beside `path`, which takes its place once it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".draft-{os.getpid()}-{path.name}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """A hidden draft, which becomes `path` once it is whole. If `path` exists, it must be an empty folder."""
    if path.exists() and any(path.iterdir()):
        raise FileExistsError(errno.EEXIST, "this folder is not empty. Name a new one", path)
    path = path.resolve()
    draft = path.with_name(f".draft-{os.getpid()}-{path.name}")
    draft.mkdir(parents=True)
    try:
        yield draft
        if not path.exists():
            draft.rename(path)
            return
        for part in draft.iterdir():  # The folder itself stays, as a shell may be in it.
            shutil.move(part, path)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")


def join_files(parts: Sequence[Path], path: Path) -> None:
    """End to end. An only part is moved, which saves the room for a copy."""
    if len(parts) == 1:
        parts[0].replace(path)
        return
    with path.open("wb") as file:
        for part in parts:
            with part.open("rb") as source:
                shutil.copyfileobj(source, file)
