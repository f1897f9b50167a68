"""Store a system's model, and what it recognised."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from hubbub.plan.build import Trial
from hubbub.plan.export import export_details, export_model
from hubbub.plan.job import logged

if TYPE_CHECKING:
    snakemake: Any

trial: Trial = snakemake.params.trial
with logged(f"{trial.corpus}/{trial.name}", snakemake.log[0]):
    export_details(trial, Path("results/details", trial.corpus, trial.name))
    export_model(trial, Path(snakemake.output[0]).parent)
