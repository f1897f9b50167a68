"""Gather all scores into the tables and the report."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from hubbub.plan.job import logged
from hubbub.report.page.document import write_report
from hubbub.report.page.run import Run
from hubbub.report.tables import Cell, write_tables

if TYPE_CHECKING:
    snakemake: Any

given = snakemake.params
with logged("tables", snakemake.log[0]):
    cells = [
        Cell(
            corpus,
            system,
            condition,
            split,
            folder=score and Path(score, split),
            extras=tuple(Path(extra, split) for extra in extras),
            manifests=manifests and Path(manifests),
        )
        for corpus, system, condition, score, manifests, extras in given.tested
        for split in given.splits
    ]
    contests = write_tables(cells, given.breakdowns, Path(snakemake.output.tables[0]).parent, given.views)
    corpora = {name: Path(folder) for name, folder in given.corpora.items()}
    stages = {trial: [(name, Path(folder)) for name, folder in own] for trial, own in given.stages.items()}
    run = Run(cells, contests, corpora, stages, given.views, given.rates)
    write_report(run, given.samples, Path(snakemake.output.page))
