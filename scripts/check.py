"""Read and check a corpus."""

from typing import TYPE_CHECKING, Any

from hubbub.check import check
from hubbub.plan.step import file_digests
from hubbub.plan.steps import Check
from hubbub.runtime.job import Job
from hubbub.runtime.log import log

if TYPE_CHECKING:
    snakemake: Any

job: Job[Check] = snakemake.params.job
step = job.step
with job.running(snakemake.log[0]):
    report = check(
        step.name,
        step.corpus,
        step.folder,
        snakemake.threads,
        step.rates,
        step.columns,
        step.languages,
        file_digests(),
    )
    log.info("%s", report)
