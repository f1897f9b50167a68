"""Put some splits into a condition."""

from typing import TYPE_CHECKING, Any

from hubbub.conditions.apply import apply_condition
from hubbub.corpus.manifests import read_utterances, share_recordings, write_utterances
from hubbub.lang.lexicon import load_lexicon
from hubbub.plan.steps import Augment
from hubbub.runtime.job import Job
from hubbub.workers import Workers

if TYPE_CHECKING:
    snakemake: Any

job: Job[Augment] = snakemake.params.job
step = job.step
with job.running(snakemake.log[0]):
    workers = Workers(snakemake.threads)
    words = load_lexicon(step.words.folder / "lexicon.txt").entries if step.words else {}
    for split in step.splits:
        utterances = read_utterances(step.source.folder, split)
        changed = apply_condition(
            utterances, split, step.condition, step.sounds, step.folder / split, workers, words
        )
        write_utterances(step.folder, split, changed)
        if not step.condition.changes_audio:
            share_recordings(step.folder, split, step.source.folder)
