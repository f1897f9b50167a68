"""Read and check a corpus."""

from typing import TYPE_CHECKING, Any

from hubbub.check import check
from hubbub.plan.job import log, running
from hubbub.plan.steps import Check

if TYPE_CHECKING:
    snakemake: Any

step: Check = snakemake.params.step
with running(step, snakemake.log[0]):
    log.info("%s", check(step.name, step.corpus, step.folder, snakemake.threads, step.rates, step.columns))
