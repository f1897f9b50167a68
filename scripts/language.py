"""Make a language model, its lexicon and G."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from hubbub.corpus.manifests import read_utterances
from hubbub.lang.lexicon import load_lexicon
from hubbub.lang.settings import MANY_UNKNOWN, dev_chooses_units
from hubbub.plan.steps import Language
from hubbub.runtime.job import Job
from hubbub.search.language import LanguageWriter

if TYPE_CHECKING:
    snakemake: Any

job: Job[Language] = snakemake.params.job
step = job.step
with job.running(snakemake.log[0]):
    corpus = step.manifests.settings
    train, dev = ([u.words for u in read_utterances(step.manifests.folder, split)] for split in step.splits)
    if step.isolated:
        train = [(word,) for word in load_lexicon(step.isolated.folder / "lexicon.txt").entries]
        dev = []
    writer = LanguageWriter(train, dev, corpus.text, corpus.encoding, step.settings, step.stress)
    if step.words_from:
        writer.write_for_rescoring(step.lm, step.words_from.folder, step.folder)
    else:
        figures = writer.write(step.lm, step.folder)
        if dev_chooses_units(step.lm) and figures.get("oov_rate", 0) >= MANY_UNKNOWN:
            writer.write(replace(step.lm, units="subwords"), step.subwords_folder)
