"""Gather all scores into tables."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from hubbub.plan.build import TESTED_SPLITS
from hubbub.plan.job import logged
from hubbub.report.tables import Cell, write_tables

if TYPE_CHECKING:
    snakemake: Any

with logged("tables", snakemake.log[0]):
    cells = [
        Cell(corpus, system, condition, split, Path(folder, split))
        for corpus, system, condition, folder in snakemake.params.scores
        for split in TESTED_SPLITS
    ]
    write_tables(cells, snakemake.params.breakdowns, Path(snakemake.output[0]).parent, snakemake.params.views)
