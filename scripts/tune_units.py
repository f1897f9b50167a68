"""Choose between words and subwords on dev."""

import shutil
from typing import TYPE_CHECKING, Any

from hubbub.plan.fingerprint import MARKER
from hubbub.plan.steps import TuneUnits
from hubbub.runtime.job import Job

if TYPE_CHECKING:
    snakemake: Any

job: Job[TuneUnits] = snakemake.params.job
step = job.step
with job.running(snakemake.log[0]):
    chosen = step.candidates.folder
    if step.candidates.subwords_folder.exists():
        from hubbub.evaluation.units import best_language  # Slow to import, and most corpora do without.
        from hubbub.workers import Workers

        languages = {"words": chosen, "subwords": step.candidates.subwords_folder}
        chosen = best_language(languages, step.system, step.features.source(), Workers(snakemake.threads))
    unneeded = shutil.ignore_patterns("*.arpa", f"{MARKER}*", step.candidates.subwords_folder.name)
    shutil.copytree(chosen, step.folder, ignore=unneeded, copy_function=shutil.copyfile, dirs_exist_ok=True)
