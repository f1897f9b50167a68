"""Spot keywords in dev and test."""

import json
from typing import TYPE_CHECKING, Any

from hubbub.corpus.manifests import read_utterances
from hubbub.evaluation.sets import EvaluationSet
from hubbub.evaluation.spotting import SpottingEvaluation
from hubbub.inference.system import TrainedSystem
from hubbub.lang.lexicon import load_lexicon
from hubbub.lang.vocabulary import Vocabulary
from hubbub.plan.steps import Spot
from hubbub.runtime.job import Job
from hubbub.runtime.log import log
from hubbub.workers import Workers

if TYPE_CHECKING:
    snakemake: Any

job: Job[Spot] = snakemake.params.job
step = job.step
with job.running(snakemake.log[0]):
    features = step.baseline.score.lattices.features
    keywords = step.baseline.keywords
    system = TrainedSystem.load(step.system(features))
    lexicon = load_lexicon(keywords.folder / "lexicon.txt")
    vocabulary = Vocabulary.read(step.baseline.score.lattices.graph.language.folder / "words.txt")
    evaluate = SpottingEvaluation(
        system, lexicon, set(vocabulary.words), step.filler, Workers(snakemake.threads)
    )
    for split in features.splits:
        speech = EvaluationSet.load(features.source(), split, system, keywords.manifests.settings.encoding)
        reference = read_utterances(step.reference.folder, split)
        metrics = evaluate(speech, reference, step.baseline.folder / f"{split}.json", step.folder / split)
        (step.folder / split / "metrics.json").write_text(json.dumps(metrics))
        log.info("%s figure of merit %.1f", split, metrics["fom"])
