"""Score another recogniser's output."""

from typing import TYPE_CHECKING, Any

from hubbub.corpus.manifests import read_utterances
from hubbub.evaluation.hypotheses import read_hypotheses, score_hypotheses
from hubbub.plan.results import ScoreHypotheses
from hubbub.plan.steps import TESTED_SPLITS
from hubbub.runtime.job import Job
from hubbub.text.unspaced import settled

if TYPE_CHECKING:
    snakemake: Any

job: Job[ScoreHypotheses] = snakemake.params.job
step = job.step
with job.running(snakemake.log[0]):
    corpus = step.corpus.settings
    train = read_utterances(step.corpus.folder, "train")
    splits = {split: read_utterances(step.corpus.folder, split) for split in TESTED_SPLITS}
    text = settled(corpus.text, (" ".join(utterance.words) for utterance in train))
    hypotheses = read_hypotheses(step.file, [*train, *splits["dev"], *splits["test"]], text, corpus.encoding)
    score_hypotheses(step.file, hypotheses, splits, {split: step.scored(split) for split in splits})
