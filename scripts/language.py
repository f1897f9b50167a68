"""Make a language model, its lexicon and G."""

import json
from typing import TYPE_CHECKING, Any

from hubbub.corpus.manifests import read_utterances
from hubbub.corpus.settings import SPLITS
from hubbub.kaldi.fst import write_fst
from hubbub.lang import arpa
from hubbub.lang.build import build_lexicon, build_lm
from hubbub.lang.lexicon import load_lexicon, write_lexicon
from hubbub.lang.overlap import check_overlap
from hubbub.lang.vocabulary import Vocabulary
from hubbub.plan.job import running
from hubbub.plan.steps import Language
from hubbub.search.words import arpa_graph

if TYPE_CHECKING:
    snakemake: Any

step: Language = snakemake.params.step
with running(step, snakemake.log[0]):
    reading = step.manifests.settings.text, step.manifests.settings.encoding
    sentences = {split: [u.words for u in read_utterances(step.manifests.folder, split)] for split in SPLITS}
    if step.isolated:
        sentences = {
            "train": [(word,) for word in load_lexicon(step.isolated.folder / "lexicon.txt").entries],
            "dev": [],
        }
    else:  # The lexicon or the LM may be newer than the check.
        check_overlap(step.settings, step.lm, sentences, *reading)
    model = step.folder / "lm.arpa"
    figures = build_lm(step.lm, sentences["train"], sentences["dev"], *reading, model)
    (step.folder / "figures.json").write_text(json.dumps(figures))
    if step.words_from:
        vocabulary = Vocabulary.read(step.words_from.folder / "words.txt")
    else:
        lexicon = build_lexicon(
            step.settings, arpa.vocabulary(model), *reading, step.folder / "guessed.txt", step.stress
        )
        write_lexicon(lexicon, step.folder / "lexicon.txt")
        vocabulary = Vocabulary.of(lexicon)
        vocabulary.write(step.folder / "words.txt")
    write_fst(arpa_graph(model, vocabulary, sentences["train"]), step.folder / "G.fst")
