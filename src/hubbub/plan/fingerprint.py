"""What a step was made from and what it wrote, as a digest and a record."""

import json
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path

from hubbub.corpus.manifests import manifest_paths
from hubbub.corpus.settings import SPLITS
from hubbub.digests import Digests, digest_of
from hubbub.files import write_text
from hubbub.plan.step import Step
from hubbub.plan.steps import Check

MARKER = "done-"
"""A record's name starts so, and ends in a stamp that is new each time that its step is to run."""


@dataclass(frozen=True)
class Record:
    """Written last. A folder without one holds no result."""

    fingerprint: str
    outputs: Mapping[str, str] = field(default_factory=dict)
    """The digest of each file, by its path in the folder."""
    splits: Mapping[str, str] = field(default_factory=dict)
    """Of a corpus: the digest of each split."""
    digests: Mapping[str, list[str]] = field(default_factory=dict)
    """What `Digests` has cached of the files that the step wrote or read."""

    def write(self, path: Path) -> None:
        write_text(path, json.dumps(asdict(self)))

    @classmethod
    def read(cls, folder: Path) -> "Record | None":
        try:
            return cls(**json.loads(marker.read_bytes())) if (marker := find_marker(folder)) else None
        except (FileNotFoundError, ValueError, TypeError):
            return None

    def damaged(self, folder: Path, digests: Digests) -> list[str]:
        """The outputs that are missing or changed."""
        for path, entry in self.digests.items():
            digests.cache.setdefault(path, entry)
        return [
            name for name, digest in self.outputs.items() if output_digest(folder / name, digests) != digest
        ]


def find_marker(folder: Path) -> Path | None:
    return next(folder.glob(f"{MARKER}*"), None)


def output_digest(path: Path, digests: Digests, *, settled: bool = False) -> str:
    """A link stands for another step's file, which that step answers for."""
    return f"-> {path.readlink()}" if path.is_symlink() else digests(path, settled=settled)


def fingerprint(step: Step, code: str, record_of: Callable[[Step], Record | None]) -> str | None:
    """Of all that shapes a step's result. None while that of a step that it needs is unknown."""
    inputs: list[object] = [step.key, code, step.beyond_key if isinstance(step, Check) else None]
    for needed in step.needs:
        if not (record := record_of(needed)):
            return None
        if isinstance(needed, Check) and step.splits_read:
            inputs.append([record.splits[split] for split in step.splits_read])
        elif needed.reproducible and not isinstance(needed, Check):
            inputs.append(record.fingerprint)
        else:
            inputs.append([record.fingerprint, record.outputs])
    return digest_of(inputs)


def split_digests(manifests: Path, digests: Digests) -> dict[str, str]:
    """Of each split's utterances and the content of their audio, wherever that lies."""
    found = {}
    for split in SPLITS:
        recordings, *supervisions = manifest_paths(manifests, split)
        with recordings.open("rb") as lines:
            audio = [(row["id"], digests(row["sources"][0]["source"])) for row in map(json.loads, lines)]
        found[split] = digest_of([audio, *map(Digests(), supervisions)])
    return found
