"""Find the times of the words in some splits."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from hubbub.acoustic.model import AcousticModel
from hubbub.acoustic.segments import word_marks
from hubbub.corpus.manifests import write_utterances
from hubbub.corpus.utterance import WORD
from hubbub.events.tags import split_at_words
from hubbub.plan.job import running
from hubbub.plan.steps import Align
from hubbub.training.data import TrainingSet
from hubbub.workers import Workers

if TYPE_CHECKING:
    snakemake: Any

step: Align = snakemake.params.step
with running(step, snakemake.log[0]):
    model, workers = AcousticModel.load(step.model.folder), Workers(snakemake.threads)
    for split in step.features[0].splits:
        data = TrainingSet.load(step.sources, step.model.events, split)
        alignment = data.aligner(model.hmms, workers)(
            data.features.project(model.projection, workers), model.gmm
        )
        marks = (
            word_marks(alignment[data.features.span(n)], model.hmms, split_at_words(utterance.words)[0])
            for n, utterance in enumerate(data.utterances)
        )
        timed = (replace(u, marks={WORD: tuple(own)}) for u, own in zip(data.utterances, marks, strict=True))
        write_utterances(step.folder, split, timed)
