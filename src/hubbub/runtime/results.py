"""Copying a step's files to results/, without ever losing a file that cannot be had again.

A ledger says which step wrote each file there, and what it held.
"""

import json
import logging
import shutil
import time
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from hubbub.digests import Digests
from hubbub.files import replacing, write_text
from hubbub.plan.fingerprint import Record
from hubbub.plan.results import ResultStep
from hubbub.plan.step import RESULTS, Step

log = logging.getLogger(__name__)

LEDGER = RESULTS / ".ledger"
SET_ASIDE = RESULTS / "set-aside"


class LedgerEntry(NamedTuple):
    origin: str = ""
    """The folder in work/ that the files came from."""
    files: dict[str, str] = {}  # noqa: RUF012 (never changed)
    """The digest of each, by its path under results/."""
    folders: list[str] = []  # noqa: RUF012

    @classmethod
    def read(cls, entry: Path) -> "LedgerEntry":
        try:
            return cls(**json.loads(entry.read_bytes()))
        except (OSError, ValueError, TypeError):
            return cls()


def published_files(step: ResultStep) -> list[Path]:
    return list(map(Path, LedgerEntry.read(_entry(step)).files))


def is_published(step: ResultStep, record: Record, digests: Digests) -> bool:
    if LedgerEntry.read(_entry(step)).files != record.outputs:
        return False
    return all(digests(RESULTS / name) == digest for name, digest in record.outputs.items())


def publish(step: ResultStep, files: dict[str, str], digests: Digests) -> None:
    """`files` are the step's outputs, with their digests."""
    old = LedgerEntry.read(_entry(step))
    present = {name: digests(RESULTS / name) for name in {*old.files, *files}}
    if _can_be_had_again(old, step, files, digests):
        foreign = [
            name for name, digest in present.items() if digest not in (old.files.get(name), files.get(name))
        ]
        set_aside(map(Path, foreign), "hubbub did not write it so")
    elif any(digest and digest != files.get(name) for name, digest in present.items()):
        set_aside(
            [*step.folders, *map(Path, present)], "this run would replace it, and could not make it again"
        )
    for name in old.files.keys() - files.keys():
        if _is_under_results(RESULTS / name):
            (RESULTS / name).unlink(missing_ok=True)
    for name in sorted(files, key=lambda name: name.endswith("model.json")):  # A model with a card is whole.
        if digests(RESULTS / name) != files[name]:
            with replacing(RESULTS / name) as draft:
                shutil.copyfile(step.folder / name, draft)
    new = LedgerEntry(str(step.folder), files, list(map(str, step.folders)))
    write_text(_entry(step), json.dumps(new._asdict()))


def retire(current: Iterable[Step], inputs: Collection[Path]) -> None:
    """Set aside the results of systems and corpora that the config no longer has, unless it names them."""
    kept = {_entry(step) for step in current if isinstance(step, ResultStep)}
    for entry in set(LEDGER.rglob("*.json")) - kept:
        old = LedgerEntry.read(entry)
        places = [Path(name) for name in old.folders or old.files]
        if not any(
            path.resolve().is_relative_to((RESULTS / place).resolve()) for path in inputs for place in places
        ):
            set_aside(places, "the config no longer has it")
            entry.unlink()


def set_aside(names: Iterable[Path], reason: str, source: Path = RESULTS) -> None:
    """Move files or folders, by their paths under `source`, to a new folder in results/set-aside/."""
    folder = SET_ASIDE / time.strftime("%Y-%m-%d_%H-%M-%S") / (Path() if source == RESULTS else source)
    for name in sorted(names):
        path = source / name
        if path.exists(follow_symlinks=False) and (source != RESULTS or _is_under_results(path)):
            target = folder / name
            while target.exists(follow_symlinks=False):
                target = target.with_name(f"{target.name}~")
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(path, target)
            log.warning("Moved %s to %s, as %s.", path, target, reason)


def _can_be_had_again(old: LedgerEntry, step: ResultStep, files: dict[str, str], digests: Digests) -> bool:
    """Whether work/ still holds the earlier results, or they are this step's, with the same model."""
    if old.origin == str(step.folder):
        return all(
            files.get(name) == digest for name, digest in old.files.items() if name.startswith("models/")
        )
    return bool(old.origin) and all(
        digests(Path(old.origin, name)) == each for name, each in old.files.items()
    )


def _entry(step: ResultStep) -> Path:
    return LEDGER / f"{step.publication}.json"


def _is_under_results(path: Path) -> bool:
    """A ledger that came with someone else's results must not reach other files."""
    return ".." not in path.parts and path.is_relative_to(RESULTS)
