"""Compile HCLG."""

from typing import TYPE_CHECKING, Any

from hubbub.acoustic.hmm import Hmms
from hubbub.kaldi.fst import read_fst, write_fst
from hubbub.lang.lexicon import load_lexicon
from hubbub.plan.job import log, running
from hubbub.plan.steps import Graph
from hubbub.search.words import compile_graph, spell

if TYPE_CHECKING:
    snakemake: Any

step: Graph = snakemake.params.step
with running(step, snakemake.log[0]):
    hmms = Hmms.load(step.model.folder)
    spellings = spell(load_lexicon(step.language.folder / "lexicon.txt"), hmms.phones, step.event_cost)
    graph = compile_graph(read_fst(step.language.folder / "G.fst"), spellings, hmms)
    write_fst(graph, step.folder / "HCLG.fst")
    log.info("a graph of %d states and %d arcs", len(graph.states), len(graph.arcs))
