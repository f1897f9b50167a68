"""Learn from the raters of the training speakers, and assess dev and test."""

import json
from typing import TYPE_CHECKING, Any

from hubbub.assessment.raters import read_ratings
from hubbub.corpus.manifests import read_utterances
from hubbub.evaluation.assessment import AssessmentEvaluation
from hubbub.evaluation.raters import RaterTraining
from hubbub.evaluation.sets import EvaluationSet
from hubbub.frontend.features import Features
from hubbub.frontend.states import EncoderStates
from hubbub.inference.system import TrainedSystem
from hubbub.lang.lexicon import Lexicon, load_lexicon
from hubbub.lang.stress import find_vowels
from hubbub.plan.steps import Assess, ExtractBottleneck
from hubbub.runtime.job import Job
from hubbub.runtime.log import log
from hubbub.training.data import TrainingSet
from hubbub.training.held_out import held_out_models
from hubbub.training.trained import TrainedStage
from hubbub.workers import Workers

if TYPE_CHECKING:
    snakemake: Any

job: Job[Assess] = snakemake.params.job
step = job.step
with job.running(snakemake.log[0]):
    trained, tested = step.features
    system = TrainedSystem.load(step.system(tested))
    lexicon = Lexicon.pooled([load_lexicon(each.folder / "lexicon.txt") for each in step.lexicons])
    encoding = step.lexicons[0].manifests.settings.encoding
    ratings = read_ratings(step.phone_scores, encoding) if step.phone_scores else {}
    workers = Workers(snakemake.threads)
    raters = None
    if step.phone_scores:
        utterances = read_utterances(trained.manifests.folder, "train")
        raw = Features.load(trained.folder / "train")
        training = RaterTraining(system, utterances, raw, lexicon, ratings, workers)
        if isinstance(trained, ExtractBottleneck):
            raters = training.from_states(EncoderStates.load(trained.states.folder / "train").read)
        elif stage := step.model.last_stage:
            data = TrainingSet.load(stage.sources, stage.material)
            folds = [{utterances[n].id for n in fold} for fold in training.folds]
            models = held_out_models(TrainedStage.load(stage.folder), data, folds, workers)
            raters = training.from_likelihoods(models)
        else:
            raters = training.from_likelihoods(system.acoustic for _ in training.folds)
        raters.save(step.folder)
    vowels = find_vowels(lexicon.phones, step.lexicons[0].settings.vowels)
    evaluate = AssessmentEvaluation(system, lexicon, ratings, raters, vowels, workers)
    for split in tested.splits:
        states = (
            EncoderStates.load(tested.states.folder / split)
            if isinstance(tested, ExtractBottleneck)
            else None
        )
        metrics = evaluate(EvaluationSet.load(tested.source(), split, system), states, step.folder / split)
        (step.folder / split / "metrics.json").write_text(json.dumps(metrics))
        log.info("%s: %.0f%% of the words are accepted", split, metrics["words_accepted"])
