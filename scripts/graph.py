"""Compile HCLG."""

from typing import TYPE_CHECKING, Any

from hubbub.acoustic.hmm import Hmms
from hubbub.fillers.graphs import Filler, decoding_graph
from hubbub.kaldi.fst import read_fst, write_fst
from hubbub.lang.lexicon import load_lexicon
from hubbub.lang.pronunciation_counts import load_counts, with_probabilities
from hubbub.plan.steps import Graph
from hubbub.runtime.job import Job
from hubbub.runtime.log import log

if TYPE_CHECKING:
    snakemake: Any

job: Job[Graph] = snakemake.params.job
step = job.step
with job.running(snakemake.log[0]):
    hmms = Hmms.load(step.model.folder)
    lexicon = load_lexicon(step.language.folder / "lexicon.txt")
    if step.pronunciation_probabilities:
        lexicon = with_probabilities(lexicon, load_counts(step.model.folder))
    filler = Filler.load(step.filler.folder) if step.filler else Filler()
    graph = decoding_graph(read_fst(step.language.folder / "G.fst"), lexicon, hmms, step.event_cost, filler)
    write_fst(graph, step.folder / "HCLG.fst")
    log.info("a graph of %d states and %d arcs", len(graph.states), len(graph.arcs))
