"""What earlier runs left in work/ and logs/ that a plan has no use for."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path

from hubbub.plan import steps
from hubbub.plan.build import Plan
from hubbub.plan.step import SCRATCH, Step

_RULES = {kind.rule for kind in vars(steps).values() if isinstance(kind, type) and hasattr(kind, "rule")}
_STAMP = re.compile(rb"[0-9a-f]{32}")


@dataclass(frozen=True)
class Leftovers:
    unneeded: list[Path]
    spared: list[Path]
    """Unneeded, but someone has added or changed a file in them."""


def find_leftovers(plan: Plan) -> Leftovers:
    """In the current folder. Only what has a name of ours counts, and never a link."""
    found, named = Leftovers([], []), [path.resolve() for path in named_paths(plan)]
    for rule, key in sorted({(path.parent.name, path.name[:12]) for path in _candidates()}):
        folder, log = Path("work", rule, key), Path("logs", rule, f"{key}.log")
        done, partial = folder / "done", folder.with_suffix(".partial")
        if (rule, key) in plan.steps or any(path.is_relative_to(folder.resolve()) for path in named):
            own = [partial] if done.exists() else []
        elif done.is_file() and _STAMP.fullmatch(done.read_bytes()):
            if _changed_since(done):
                found.spared.append(folder)
                continue
            own = [folder, partial, log, log.with_suffix(".shards")]
        else:
            own = [*[folder] * partial.is_dir(), partial, log, log.with_suffix(".shards")]
        found.unneeded.extend(path for path in own if path.exists() and not path.is_symlink())
    if SCRATCH.is_dir() and not SCRATCH.is_symlink():
        found.unneeded.extend(SCRATCH.iterdir())
    return found


def named_paths(plan: Plan) -> set[Path]:
    """The files and folders that the config names, which may lie in work/ as well."""
    return set(_paths_in((plan.config, *plan.steps.values()), set()))


def _paths_in(value: object, seen: set[int]) -> Iterator[Path]:
    if isinstance(value, Path):
        yield value
    elif isinstance(value, Step) and id(value) in seen:
        return
    elif is_dataclass(value):
        seen.add(id(value))
        yield from _paths_in([getattr(value, key.name) for key in fields(value)], seen)
    elif isinstance(value, dict | tuple | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _paths_in(item, seen)


def _candidates() -> Iterator[Path]:
    for rule in _RULES:
        for top in ("work", "logs"):
            yield from Path(top, rule).glob("[0-9a-f]" * 12 + "*")


def _changed_since(done: Path) -> bool:
    """A step writes `done` last, so any later file is not its own. Folders change when `done` enters them."""
    finished = done.stat().st_mtime
    return any(path.lstat().st_mtime > finished for path in done.parent.rglob("*") if not path.is_dir())
