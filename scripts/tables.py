"""Gather all scores into the tables and the report."""

from typing import TYPE_CHECKING, Any

from hubbub.export.cells import cells_of, rival_cells
from hubbub.plan.results import Tables
from hubbub.report.page.document import write_report
from hubbub.report.page.run import Run
from hubbub.report.tables import write_tables
from hubbub.runtime.job import Job
from hubbub.runtime.results import retire

if TYPE_CHECKING:
    snakemake: Any

job: Job[Tables] = snakemake.params.job
step = job.step
with job.running(snakemake.log[0]):
    cells = [cell for export in step.exports for cell in cells_of(export)]
    cells += (cell for rival in step.rivals for cell in rival_cells(rival))
    breakdowns = {check.name: check.corpus.breakdown for check in step.corpora}
    comparisons = write_tables(cells, breakdowns, step.folder / "tables", step.views)
    corpora = {check.name: check.folder for check in step.corpora}
    stages = {
        (each.corpus, each.name): [(s.stage.name, s.folder) for s in each.stages] for each in step.exports
    }
    write_report(
        Run(cells, comparisons, corpora, stages, step.views, step.rates),
        step.samples,
        step.folder / "report.html",
    )
    retire([step, *step.needs], step.inputs)
