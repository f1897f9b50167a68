"""Learn from the raters of the training speakers, and assess dev and test."""

import json
import time
from typing import TYPE_CHECKING, Any

from hubbub.acoustic.model import AcousticModel
from hubbub.assessment.assessor import Assessor
from hubbub.assessment.evaluation import Rated, learn, measure, report
from hubbub.assessment.raters import read_ratings
from hubbub.corpus.manifests import read_utterances
from hubbub.frontend.features import Features
from hubbub.lang.lexicon import Lexicon, load_lexicon
from hubbub.lang.stress import find_vowels
from hubbub.plan.job import log, running
from hubbub.plan.steps import Assess, Extract
from hubbub.workers import Workers

if TYPE_CHECKING:
    snakemake: Any

step: Assess = snakemake.params.step
with running(step, snakemake.log[0]):
    lexicon, (trained, tested) = (
        Lexicon.pooled([load_lexicon(source.lexicon) for source in step.sources]),
        step.features,
    )
    ratings = (
        read_ratings(step.phone_scores, step.lexicons[0].manifests.settings.encoding)
        if step.phone_scores
        else {}
    )
    assessor = Assessor(AcousticModel.load(step.model.folder), lexicon, Workers(snakemake.threads))

    def measured(features: Extract, split: str) -> list[Rated]:
        utterances = read_utterances(features.manifests.folder, split)
        return measure(assessor, utterances, Features.load(features.folder / split), ratings)

    if step.phone_scores:
        assessor.mapping = learn(measured(trained, "train"))
        assessor.mapping.save(step.folder)
    for split in tested.splits:
        started, rated = time.process_time(), measured(tested, split)
        verdicts = [assessor.judge(each.measured) if each.measured else None for each in rated]
        speed = {
            "assess_rtf": (time.process_time() - started) / sum(each.utterance.duration for each in rated)
        }
        (step.folder / split).mkdir()
        vowels = find_vowels(lexicon.phones, step.lexicons[0].settings.vowels)
        metrics = report(rated, verdicts, assessor.mapping, vowels, step.folder / split) | speed
        (step.folder / split / "metrics.json").write_text(json.dumps(metrics))
        log.info("%s: %.0f%% of the words are accepted", split, metrics["words_accepted"])
