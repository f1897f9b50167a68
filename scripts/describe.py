"""Say what a corpus holds beside its words."""

import shutil
from typing import TYPE_CHECKING, Any

from hubbub.conditions.settings import CLEAN
from hubbub.corpus.manifests import read_utterances
from hubbub.events.tags import classes_of, is_mark
from hubbub.plan.results import Describe
from hubbub.runtime.job import Job

if TYPE_CHECKING:
    snakemake: Any

job: Job[Describe] = snakemake.params.job
step = job.step
with job.running(snakemake.log[0]):
    folder = step.folder / "details" / step.corpus.name
    folder.mkdir(parents=True)
    shutil.copyfile(step.corpus.folder / "rejected.tsv", folder / "rejected.tsv")
    for condition, manifests in step.training.items():
        utterances = read_utterances(manifests.folder, "train")
        if any(is_mark(word) and classes_of(word) for utterance in utterances for word in utterance.words):
            from hubbub.report.event_rates import write_event_rates  # Matplotlib is slow to import.

            write_event_rates(
                utterances, folder, "event_rates" if condition == CLEAN else f"event_rates-{condition}"
            )
