"""Choose and pronounce keywords."""

from typing import TYPE_CHECKING, Any

from hubbub.corpus.manifests import read_utterances
from hubbub.lang.build import build_lexicon
from hubbub.lang.keywords import listed, most_frequent, pronounce_keywords
from hubbub.lang.lexicon import Lexicon, write_lexicon
from hubbub.plan.steps import SelectKeywords
from hubbub.runtime.job import Job

if TYPE_CHECKING:
    snakemake: Any

job: Job[SelectKeywords] = snakemake.params.job
step = job.step
with job.running(snakemake.log[0]):
    corpus = step.manifests.settings

    def pronounce(words: set[str]) -> Lexicon:
        return build_lexicon(
            step.settings, words, corpus.text, corpus.encoding, step.folder / "guessed.txt", step.stress
        )

    if step.keywords.words or step.keywords.file:
        keywords = pronounce_keywords(listed(step.keywords, corpus.encoding), pronounce, corpus.text)
    else:
        sentences = (utterance.words for utterance in read_utterances(step.manifests.folder, "train"))
        keywords = most_frequent(sentences, pronounce, step.keywords)
    write_lexicon(keywords, step.folder / "lexicon.txt")
