"""Say what a corpus holds beside its words."""

import shutil
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hubbub.conditions.settings import CLEAN
from hubbub.corpus.manifests import read_utterances
from hubbub.events.tags import classes_of, is_mark
from hubbub.files import replacing
from hubbub.plan.job import logged

if TYPE_CHECKING:
    snakemake: Any

with logged(snakemake.wildcards.corpus, snakemake.log[0]):
    rejected = Path(snakemake.output[0])
    for condition, manifests in snakemake.params.manifests.items():
        utterances = read_utterances(Path(manifests), "train")
        if any(is_mark(word) and classes_of(word) for utterance in utterances for word in utterance.words):
            from hubbub.report.event_rates import write_event_rates  # Matplotlib is slow to import.

            write_event_rates(
                utterances, rejected.parent, "event_rates" + f"-{condition}" * (condition != CLEAN)
            )
    with replacing(rejected) as draft:
        shutil.copyfile(Path(snakemake.params.manifests[CLEAN], rejected.name), draft)
