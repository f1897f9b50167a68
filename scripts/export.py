"""Store a system's model, and what it recognised."""

from typing import TYPE_CHECKING, Any

from hubbub.export.results import export_details, export_model
from hubbub.plan.results import Export
from hubbub.runtime.job import Job

if TYPE_CHECKING:
    snakemake: Any

job: Job[Export] = snakemake.params.job
step = job.step
with job.running(snakemake.log[0]):
    model, details = step.folders
    export_model(step, step.folder / model)
    export_details(step, step.folder / details)
