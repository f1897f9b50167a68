"""Make a language model, its lexicon and G."""

import json
from typing import TYPE_CHECKING, Any

from hubbub.corpus.manifests import read_utterances
from hubbub.kaldi.fst import write_fst
from hubbub.lang import arpa
from hubbub.lang.build import build_lexicon, build_lm
from hubbub.lang.lexicon import load_lexicon, write_lexicon
from hubbub.lang.vocabulary import Vocabulary
from hubbub.plan.steps import Language
from hubbub.runtime.job import Job
from hubbub.search.graphs import arpa_graph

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
    model = step.folder / "lm.arpa"
    figures = build_lm(step.lm, train, dev, corpus.text, corpus.encoding, model)
    (step.folder / "figures.json").write_text(json.dumps(figures))
    if step.words_from:
        vocabulary = Vocabulary.read(step.words_from.folder / "words.txt")
    else:
        guessed = step.folder / "guessed.txt"
        lexicon = build_lexicon(
            step.settings, arpa.vocabulary(model), corpus.text, corpus.encoding, guessed, step.stress
        )
        write_lexicon(lexicon, step.folder / "lexicon.txt")
        vocabulary = Vocabulary.of(lexicon)
        vocabulary.write(step.folder / "words.txt")
    write_fst(arpa_graph(model, vocabulary, train), step.folder / "G.fst")
