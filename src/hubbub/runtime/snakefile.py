"""What the rules ask about the plan. All that hubbub needs of Snakemake's `workflow` object is here."""

import contextlib
import gc
import os
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from snakemake.io import ancient
from snakemake.settings.enums import Quietness

from hubbub.config.load import load, parse
from hubbub.config.model import Config
from hubbub.environment import workflow_folder
from hubbub.errors import InputError
from hubbub.plan.build import Plan
from hubbub.plan.cost import estimate
from hubbub.plan.source_code import code_digest, source_code
from hubbub.plan.step import DIGESTS, Cost, Step, file_digests
from hubbub.runtime import lock
from hubbub.runtime.job import Job
from hubbub.runtime.status import Status

MAX_LISTED = 100
"""Steps. A dry run of more only counts its jobs, unless with --printshellcmds."""


class Jobs:
    def __init__(
        self, plan: Plan, status: Status | None, *, estimating: bool, in_module: bool, has_lock: bool
    ) -> None:
        """Only the process that schedules the jobs has a `status`. That of a cluster's job needs none."""
        self.plan = plan
        self._status = status
        self._estimating = estimating
        self._has_lock = has_lock
        # Snakemake would give BLAS the job's cores, but hubbub's own threads have those, each with one BLAS.
        self.shell_prefix = (
            "set -euo pipefail; export OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 MKL_NUM_THREADS=1; "
        )
        if not in_module:  # A job takes Ctrl-C only once its log is open, and so ends without a traceback.
            self.shell_prefix += "trap '' INT; "

    @classmethod
    def of(cls, workflow: Any, config: Mapping[Any, object]) -> "Jobs":
        # Snakemake's objects last as long as it does. Searching them for garbage takes much of a short run.
        gc.freeze()
        gc.set_threshold(200_000)
        # The executor is not yet known, but only a cluster's takes a number of --jobs.
        on_cluster = workflow.resource_settings.nodes is not None or workflow.remote_exec
        in_module = not workflow.modifier.is_main_snakefile()
        shown = workflow.output_settings
        with _without_traceback():
            plan = Plan(_read_config(workflow, config), cluster=on_cluster)
            if in_module:
                lock.disown()
            # The lock comes first, so that nobody else changes the folder once its status is known.
            has_lock = workflow.is_main_process and not (shown.dryrun or in_module) and lock.try_occupy()
            status = Status(plan) if workflow.is_main_process else None
        if not status:
            lock.join(watch=False)  # Before this job's Snakemake clears its outputs.
        elif not shown.dryrun:
            _keep_digests()
        elif len(plan.steps) > MAX_LISTED and not (shown.quiet or shown.printshellcmds or shown.verbose):
            shown.quiet = {Quietness.RULES, Quietness.PROGRESS}
            print(
                "This plan is large, so its jobs are only counted. --printshellcmds lists them.",
                file=sys.stderr,
            )
        if status and on_cluster and shutil.which("sacct"):
            os.environ["PATH"] = f"{workflow_folder() / 'workflow' / 'bin'}{os.pathsep}{os.environ['PATH']}"
        estimating = bool(on_cluster or workflow.resource_settings.resources)
        return cls(plan, status, estimating=estimating, in_module=in_module, has_lock=has_lock)

    def start(self) -> None:
        """Only now is it clear that jobs are to run. `--dag` and the like also work beside another run."""
        if not self._has_lock:
            with _without_traceback():
                raise lock.refusal()

    def markers(self, steps: Iterable[Step]) -> list[str]:
        return list(map(self._status.marker, steps)) if self._status else []

    def inputs(self, kind: type[Step]) -> Callable[[Any], list[str]]:
        """The steps before it and, if it has shards, all their jobs of the round before."""

        def inputs(wildcards: Any) -> list[str]:
            if not self._status:
                return []
            step = self.plan.steps[kind.rule, wildcards.key]
            paths = self._status.inputs(step)
            if step.shards > 1 and (before := int(wildcards.get("round", step.rounds + 1)) - 1):
                folder = step.partial / f"{code_digest(step.rule)[:8]}-of-{step.shards}"
                paths += (f"{folder}/{before}-{number}" for number in range(step.shards))
            if self._status.is_outdated(step):
                return paths
            # The step is up to date by content, whatever the times of the files may suggest.
            finished = _modified(self._status.marker(step))
            return [ancient(path) if _modified(path) >= finished else path for path in paths]

        return inputs

    def job(self, kind: type[Step]) -> Callable[[Any, Any], Job[Step]]:
        def job(wildcards: Any, output: Any) -> Job[Step]:
            step = self.plan.steps[kind.rule, wildcards.key]
            shard = wildcards.get("shard")
            return Job(step, code_digest(step.rule), Path(output[0]), None if shard is None else int(shard))

        return job

    def resources(self, kind: type[Step]) -> dict[str, Callable[[Any, int], int]]:
        """They are left out where nothing reads them, as they slow the planning of a large study."""

        def resource(cost: Cost) -> Callable[[Any, int], int]:
            return lambda wildcards, attempt: estimate(
                cost, self.plan.steps[kind.rule, wildcards.key], attempt
            )

        return (
            {"mem_mb": resource(kind.memory), "runtime": resource(kind.minutes)} if self._estimating else {}
        )


@contextlib.contextmanager
def _without_traceback() -> Iterator[None]:
    try:
        yield
    except (InputError, OSError) as error:
        print(error, file=sys.stderr)
        sys.exit(1)


def _read_config(workflow: Any, config: Mapping[Any, object]) -> Config:
    """Our own reading of the files names lines, and knows where each relative path starts."""
    if workflow.modifier.is_main_snakefile():
        files = workflow.overwrite_configfiles or ["config.yaml"]
        return load(*files, overrides=workflow.config_settings.config, cwd=Path(workflow.workdir_init))
    if workflow.modifier.path_modifier.prefix:
        raise InputError("hubbub's module takes no `prefix`: it writes work/, logs/ and results/.")
    return parse(config, Path.cwd())


def _modified(path: str) -> float:
    """Zero for a file that is missing. Another run may remove one at any moment."""
    try:
        return Path(path).stat().st_mtime
    except FileNotFoundError:
        return 0


def _keep_digests() -> None:
    source_code().keep()
    if file_digests().added:
        file_digests().save(DIGESTS)
