"""Gather all scores into the tables and the report."""

from typing import TYPE_CHECKING, Any

from hubbub.export.experiments import experiments_of, rival_experiments
from hubbub.plan.results import Tables
from hubbub.report.page.document import write_report
from hubbub.report.page.run import RunResults
from hubbub.report.tables import write_tables
from hubbub.runtime.job import Job
from hubbub.runtime.results import retire

if TYPE_CHECKING:
    snakemake: Any

job: Job[Tables] = snakemake.params.job
step = job.step
with job.running(snakemake.log[0]):
    experiments = [experiment for export in step.exports for experiment in experiments_of(export)]
    experiments += (experiment for rival in step.rivals for experiment in rival_experiments(rival))
    breakdowns = {check.name: check.corpus.breakdown for check in step.corpora}
    comparisons = write_tables(experiments, breakdowns, step.folder / "tables", step.views)
    corpora = {check.name: check.folder for check in step.corpora}
    stages = {
        (each.corpus, each.name): [(s.stage.name, s.folder) for s in each.stages] for each in step.exports
    }
    write_report(
        RunResults(experiments, comparisons, corpora, stages, step.views, step.rates),
        step.samples,
        step.folder / "report.html",
    )
    retire([step, *step.needs], step.inputs)
