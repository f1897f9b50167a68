"""Learn from the raters of the training speakers, and assess dev and test."""

import json
from typing import TYPE_CHECKING, Any

from hubbub.assessment.raters import read_ratings
from hubbub.assessment.regressor import FILES
from hubbub.evaluation.assessment import AssessmentEvaluation
from hubbub.evaluation.sets import EvaluationSet
from hubbub.inference.system import TrainedSystem
from hubbub.lang.lexicon import Lexicon, load_lexicon
from hubbub.lang.stress import find_vowels
from hubbub.plan.steps import Assess
from hubbub.runtime.job import Job
from hubbub.runtime.log import log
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
    evaluate = AssessmentEvaluation(system, lexicon, ratings, Workers(snakemake.threads))
    regressors = (
        evaluate.fit_regressors(EvaluationSet.load(trained.source(), "train", system))
        if step.phone_scores
        else {}
    )
    for adapted, regressor in regressors.items():
        regressor.save(step.folder / FILES[adapted])
    vowels = find_vowels(lexicon.phones, step.lexicons[0].settings.vowels)
    for split in tested.splits:
        metrics = evaluate(
            EvaluationSet.load(tested.source(), split, system), regressors, vowels, step.folder / split
        )
        (step.folder / split / "metrics.json").write_text(json.dumps(metrics))
        log.info("%s: %.0f%% of the words are accepted", split, metrics["words_accepted"])
