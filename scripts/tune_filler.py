"""Choose the filler and its cost on dev."""

from typing import TYPE_CHECKING, Any

from hubbub.evaluation.sets import EvaluationSet
from hubbub.evaluation.tuning import tune_filler
from hubbub.fillers.graphs import Filler, decoding_graph
from hubbub.inference.recogniser import Recogniser
from hubbub.inference.system import TrainedSystem
from hubbub.inference.words import WordDecoder
from hubbub.kaldi.fst import read_fst
from hubbub.lang.lexicon import load_lexicon
from hubbub.lang.vocabulary import Vocabulary
from hubbub.plan.steps import TuneFiller
from hubbub.runtime.job import Job
from hubbub.runtime.log import log
from hubbub.workers import Workers

if TYPE_CHECKING:
    snakemake: Any

job: Job[TuneFiller] = snakemake.params.job
step = job.step
with job.running(snakemake.log[0]):
    system = TrainedSystem.load(step.system(step.features[0]))
    hmms = system.acoustic.hmms
    grammar = read_fst(step.language.folder / "G.fst")
    lexicon = load_lexicon(step.language.folder / "lexicon.txt")

    def recogniser_with(filler: Filler) -> Recogniser:
        graph = decoding_graph(grammar, lexicon, hmms, step.settings.event_cost, filler)
        return Recogniser(system, graph, Workers(snakemake.threads))

    encoding = step.language.manifests.settings.encoding
    dev = [EvaluationSet.load(features.source(), "dev", system, encoding) for features in step.features]
    best = tune_filler(step.fillers, recogniser_with, dev, WordDecoder(hmms, Vocabulary.of(lexicon)))
    best.save(step.folder)
    log.info("the filler is `%s`, at a cost of %g", best.kind, best.cost)
