"""Compile HCLG."""

import json
from typing import TYPE_CHECKING, Any

import numpy as np

from hubbub.acoustic.hmm import Hmms
from hubbub.fillers.network import Filler, decoding_graph
from hubbub.kaldi.fst import read_fst, write_fst
from hubbub.lang.lexicon import load_lexicon
from hubbub.plan.job import log, running
from hubbub.plan.steps import Graph
from hubbub.training.data import TrainingSet
from hubbub.training.pronunciations import with_probabilities

if TYPE_CHECKING:
    snakemake: Any

step: Graph = snakemake.params.step
with running(step, snakemake.log[0]):
    hmms, lexicon = Hmms.load(step.model.folder), load_lexicon(step.language.folder / "lexicon.txt")
    if step.model.sources and step.pronunciation_probabilities:
        data = TrainingSet.load(step.model.sources, step.model.material)
        lexicon = with_probabilities(lexicon, data, np.load(step.model.folder / "alignment.npy"), hmms)
    filler = (
        Filler(**json.loads((step.filler.folder / "filler.json").read_text())) if step.filler else Filler()
    )
    graph = decoding_graph(read_fst(step.language.folder / "G.fst"), lexicon, hmms, step.event_cost, filler)
    write_fst(graph, step.folder / "HCLG.fst")
    log.info("a graph of %d states and %d arcs", len(graph.states), len(graph.arcs))
