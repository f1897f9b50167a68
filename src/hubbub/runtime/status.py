"""Which steps of a plan have to run. Finding out changes no file of the run."""

import os
import sys
import tempfile
import uuid
from pathlib import Path

from hubbub.corpus.freshness import changed
from hubbub.errors import InputError
from hubbub.plan.build import Plan
from hubbub.plan.fingerprint import MARKER, Record, find_marker, fingerprint, split_digests
from hubbub.plan.results import ResultStep
from hubbub.plan.source_code import code_digest
from hubbub.plan.step import RESULTS, Step, file_digests, named_paths
from hubbub.plan.steps import Check
from hubbub.runtime import results


class Status:
    """Snakemake runs a job whose output is missing. So an outdated step's record gets a new name."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._stamp = uuid.uuid4().hex[:8]
        self._expected: dict[Path, Record | None] = {}
        """By folder: as much as is known of the record that each step will have after the run."""
        self._outdated: dict[Path, Step] = {}
        self._awaited: dict[Path, dict[Path, Step]] = {}
        """By folder: the outdated steps that lead up to it."""
        for step in plan.steps.values():  # Each comes after those that it needs.
            self._examine(step)
        self._refuse_changing_inputs()

    def is_outdated(self, step: Step) -> bool:
        return step.folder in self._outdated

    def is_finished(self, step: Step) -> bool:
        """Whether it is up to date, and so is each step that leads up to it."""
        return not self._awaited[step.folder]

    def marker(self, step: Step) -> str:
        """The record that the step has, or is to write."""
        existing = not self.is_outdated(step) and find_marker(step.folder)
        return str(existing or step.folder / f"{MARKER}{self._stamp}")

    def inputs(self, step: Step) -> list[str]:
        """A step that is up to date waits for nothing, or Snakemake would run it again."""
        if self.is_outdated(step):
            # A job may read the folder of any step that leads up to it.
            indirect = (each for needed in step.needs for each in self._hidden_behind(needed))
            needs = [*step.needs, *indirect]
        else:
            needs = [needed for needed in step.needs if not self.is_outdated(needed)]
        return list(dict.fromkeys(map(self.marker, needs)))

    def _hidden_behind(self, step: Step) -> list[Step]:
        return [] if self.is_outdated(step) else list(self._awaited[step.folder].values())

    def _examine(self, step: Step) -> None:
        record = Record.read(step.folder)
        wanted = fingerprint(step, code_digest(step.rule), lambda needed: self._expected[needed.folder])
        intact = bool(record and not record.damaged(step.folder, file_digests()))
        current = bool(record and intact and record.fingerprint == wanted)
        if isinstance(step, Check):
            current = current and not changed(step.folder, file_digests())
        if record and isinstance(step, ResultStep):
            current = current and results.is_published(step, record, file_digests())
        self._awaited[step.folder] = {}
        for needed in step.needs:
            self._awaited[step.folder] |= self._awaited[needed.folder]
        if current:
            self._expected[step.folder] = record
            return
        self._outdated[step.folder] = self._awaited[step.folder][step.folder] = step
        if isinstance(step, Check):
            self._expected[step.folder] = self._preview(step, reuse=intact)
        else:
            self._expected[step.folder] = Record(wanted) if wanted and step.reproducible else None

    def _preview(self, check: Check, *, reuse: bool) -> Record | None:
        """Read a changed corpus into a temporary folder, to see which of its splits are as they were."""
        readers = (step for step in self._plan.steps.values() if any(each is check for each in step.needs))
        if not any(find_marker(step.folder) for step in readers):
            return None
        from hubbub.corpus.prepare import refuse, try_prepare

        print(f"Reading the corpus {check.name} again, to see what has changed.", file=sys.stderr, flush=True)
        with tempfile.TemporaryDirectory(prefix="hubbub-") as name:
            earlier = check.folder.absolute() if reuse else None
            prepared = try_prepare(check.settings, Path(name), os.process_cpu_count() or 1, earlier=earlier)
            refuse(prepared.problems, f"Corpus {check.name}")
            return Record("", splits=split_digests(Path(name), file_digests()))

    def _refuse_changing_inputs(self) -> None:
        written = []
        for step in self._outdated.values():
            written.append(step.folder)
            if isinstance(step, ResultStep):
                written += (RESULTS / path for path in (*step.folders, *results.published_files(step)))
        targets = {path.resolve(): path for path in written if path.exists()}
        for named in map(Path.resolve, named_paths(self._plan.config)):
            if clash := next((targets[each] for each in (named, *named.parents) if each in targets), None):
                raise InputError(
                    f"The config names {named}, but this run would write {clash} anew. "
                    "Copy it to a folder of your own, and name the copy."
                )
