"""Look for keywords in the lattices of dev and test."""

import json
from typing import TYPE_CHECKING, Any

from hubbub.acoustic.hmm import Hmms
from hubbub.corpus.manifests import read_utterances
from hubbub.lang.lexicon import load_lexicon
from hubbub.lang.vocabulary import Vocabulary
from hubbub.plan.steps import SpotLattices
from hubbub.runtime.job import Job
from hubbub.scoring.scored_set import read_scored_set
from hubbub.scoring.tuning import Weights
from hubbub.spotting.lattices import LatticeSpotter

if TYPE_CHECKING:
    snakemake: Any

job: Job[SpotLattices] = snakemake.params.job
step = job.step
with job.running(snakemake.log[0]):
    decode = step.score.lattices
    keywords = load_lexicon(step.keywords.folder / "lexicon.txt").entries
    hmms = Hmms.load(decode.model.folder)
    vocabulary = Vocabulary.read(decode.graph.language.folder / "words.txt")
    tuned = read_scored_set(step.score.folder / "dev").metrics
    spotter = LatticeSpotter(keywords, hmms, vocabulary, Weights(tuned["lm_weight"], tuned["word_penalty"]))
    for split in decode.features.splits:
        count = len(read_utterances(decode.features.manifests.folder, split))
        offset = decode.features.frontend.frame_offset
        hits = spotter.in_archive(step.score.archive(split), count, offset)
        (step.folder / f"{split}.json").write_text(json.dumps(hits))
