"""What earlier runs left in work/ and logs/ that a plan has no use for."""

from dataclasses import dataclass
from pathlib import Path

from hubbub.plan.build import KINDS, Plan
from hubbub.plan.fingerprint import Record, find_marker
from hubbub.plan.step import LOGS, SCRATCH, WORK, file_digests, named_paths

_FORMER_RULES = ("disturb", "follow", "fill", "choose")
"""Those of release 0.2.0 that now have other names."""


@dataclass(frozen=True)
class Leftovers:
    unneeded: list[Path]
    spared: list[Path]
    """Unneeded, but someone has added or changed a file in them."""


def find_leftovers(plan: Plan) -> Leftovers:
    """In the current folder. Only what has a name of ours counts, and never a link."""
    found = Leftovers([], [])
    named = [path.resolve() for path in named_paths(plan.config)]
    folders = (top / rule for rule in (*KINDS, *_FORMER_RULES) for top in (WORK, LOGS))
    candidates = (path for folder in folders for path in folder.glob("[0-9a-f]" * 12 + "*"))
    for rule, key in sorted({(path.parent.name, path.name[:12]) for path in candidates}):
        folder = WORK / rule / key
        partial = folder.with_suffix(".partial")
        logs = list((LOGS / rule).glob(f"{key}[.-]*"))
        record = Record.read(folder)
        if (rule, key) in plan.steps or any(path.is_relative_to(folder.resolve()) for path in named):
            paths = [partial] if record else []
        elif record and not folder.is_symlink() and _was_changed(folder, record):
            found.spared.append(folder)
            continue
        else:
            # A step that was cut short has no record, but it has a log.
            paths = [folder, partial, *logs] if record or logs else [partial]
        found.unneeded.extend(path for path in paths if path.exists() and not path.is_symlink())
    if SCRATCH.is_dir() and not SCRATCH.is_symlink():
        found.unneeded.extend(SCRATCH.iterdir())
    return found


def _was_changed(folder: Path, record: Record) -> bool:
    files = {path for path in folder.rglob("*") if not path.is_dir()} - {find_marker(folder)}
    intact = record.outputs.keys() - set(record.damaged(folder, file_digests()))
    return bool(files - {folder / name for name in intact})
