"""Put some splits into a condition."""

from typing import TYPE_CHECKING, Any

from hubbub.conditions.apply import apply_condition
from hubbub.corpus.manifests import read_utterances, write_utterances
from hubbub.lang.lexicon import load_lexicon
from hubbub.plan.job import running
from hubbub.plan.steps import Disturb
from hubbub.workers import Workers

if TYPE_CHECKING:
    snakemake: Any

step: Disturb = snakemake.params.step
with running(step, snakemake.log[0]):
    for split in step.splits:
        utterances, workers = read_utterances(step.source.folder, split), Workers(snakemake.threads)
        words = load_lexicon(step.words.folder / "lexicon.txt").entries if step.words else {}
        changed = apply_condition(
            utterances, split, step.condition, step.sounds, step.folder / split, workers, words
        )
        write_utterances(step.folder, split, changed)
