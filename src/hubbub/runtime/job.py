"""A job: one step, or one round of one of its shards, as its script is given it."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from hubbub.plan.fingerprint import Record, find_marker, fingerprint, output_digest, split_digests
from hubbub.plan.results import ResultStep
from hubbub.plan.step import Step, file_digests
from hubbub.plan.steps import Check
from hubbub.runtime import results
from hubbub.runtime.log import logged

if TYPE_CHECKING:
    from hubbub.runtime.shards import Shard

_CACHED = "converted/"
"""Files that are named after their source, and so serve the next run of their step."""


@dataclass(frozen=True)
class Job[S: Step]:
    step: S
    code: str
    """The digest of its source code."""
    output: Path
    shard_number: int | None = None
    """None for the job that finishes the step."""

    @contextmanager
    def running(self, log_file: str) -> Iterator[None]:
        """Carry out the step in its emptied folder and record it or, as a shard, do one round."""
        step = self.step
        with logged(step.label, Path(log_file)):
            if self.shard_number is not None:
                from hubbub.runtime.shards import RoundOverError

                with suppress(RoundOverError):
                    yield
                return
            made_from = self._fingerprint()
            _empty(step.folder)
            for earlier in set(Path(log_file).parent.glob(f"{step.key}-*.log")) - {Path(log_file)}:
                earlier.unlink()
            yield
            digests = file_digests()
            files = sorted(path for path in step.folder.rglob("*") if not path.is_dir())
            outputs = {
                str(f.relative_to(step.folder)): output_digest(f, digests, settled=True) for f in files
            }
            splits = split_digests(step.folder, digests) if isinstance(step, Check) else {}
            if isinstance(step, ResultStep):
                results.publish(step, outputs, digests)
            Record(made_from, outputs, splits, digests.added).write(self.output)
            for marks in step.partial.glob("*-of-*"):  # First, lest one outlast what it stands for.
                shutil.rmtree(marks)
            shutil.rmtree(step.partial, ignore_errors=True)

    @property
    def shard(self) -> "Shard":
        """What an interrupted job kept is of use only if it came from the same inputs and code."""
        from hubbub.runtime.shards import Shard

        folder = self.step.partial / f"{self._fingerprint()[:12]}-{self.step.shards}"
        folder.mkdir(parents=True, exist_ok=True)
        return Shard(folder, self.step.shards, self.shard_number or 0, self.shard_number is None)

    def _fingerprint(self) -> str:
        found = fingerprint(self.step, self.code, lambda needed: Record.read(needed.folder))
        if not found:
            raise FileNotFoundError(
                "A folder in work/ was removed during the run. Give the same command again."
            )
        return found


def _empty(folder: Path) -> None:
    """A file that someone has added or changed since the step ended is set aside."""
    kept = set()
    if (record := Record.read(folder)) and (marker := find_marker(folder)):
        intact = record.outputs.keys() - set(record.damaged(folder, file_digests()))
        marker.unlink()
        files = {str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir()}
        results.set_aside(map(Path, files - intact), "hubbub did not write it so", folder)
        kept = {folder / name for name in intact if name.startswith(_CACHED)}
    for path in sorted(set(folder.rglob("*")) - kept - {path.parent for path in kept}, reverse=True):
        if path.is_dir() and not path.is_symlink():
            path.rmdir()
        else:
            path.unlink()
    folder.mkdir(parents=True, exist_ok=True)
