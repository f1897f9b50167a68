"""Make the lexicon of some splits' transcripts."""

from typing import TYPE_CHECKING, Any

from hubbub.corpus.manifests import read_utterances
from hubbub.lang.build import build_lexicon
from hubbub.lang.lexicon import write_lexicon
from hubbub.plan.steps import Pronounce
from hubbub.runtime.job import Job

if TYPE_CHECKING:
    snakemake: Any

job: Job[Pronounce] = snakemake.params.job
step = job.step
with job.running(snakemake.log[0]):
    corpus = step.manifests.settings
    utterances = (u for split in step.splits for u in read_utterances(step.manifests.folder, split))
    words = {word for utterance in utterances for word in utterance.words}
    lexicon = build_lexicon(
        step.settings, words, corpus.text, corpus.encoding, step.folder / "guessed.txt", step.stress
    )
    write_lexicon(lexicon, step.folder / "lexicon.txt")
