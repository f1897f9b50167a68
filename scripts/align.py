"""Find the times of the words in some splits."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from hubbub.acoustic.model import AcousticModel
from hubbub.acoustic.segments import word_marks
from hubbub.corpus.manifests import write_utterances
from hubbub.corpus.splits import speakers_of
from hubbub.corpus.utterance import WORD, Utterance
from hubbub.events.tags import split_at_words
from hubbub.plan.job import running
from hubbub.plan.steps import Align
from hubbub.search.align import CAREFUL_BEAMS
from hubbub.training.data import TrainingSet
from hubbub.workers import Workers

if TYPE_CHECKING:
    snakemake: Any

step: Align = snakemake.params.step
with running(step, snakemake.log[0], snakemake.params.get("member")) as team:
    model, workers = AcousticModel.load(step.model.folder), Workers(snakemake.threads)

    def timed(split: str) -> list[Utterance]:
        data = TrainingSet.load(step.sources, step.model.material, split)
        data = replace(data, chosen=np.array(speakers_of(team, data.utterances), int))
        features = data.features.project(model.projection, workers, data.chosen)
        alignment, own = (
            data.aligner(model.hmms, workers, beams=CAREFUL_BEAMS)(features, model.gmm),
            [data.utterances[n] for n in data.chosen],
        )
        marks = (
            word_marks(alignment[features.span(n)], model.hmms, split_at_words(u.words)[0])
            for n, u in enumerate(own)
        )
        return [replace(u, marks={WORD: tuple(words)}) for u, words in zip(own, marks, strict=True)]

    splits = step.features[0].splits
    for split, *parts in zip(splits, *team.hand_in(lambda: list(map(timed, splits))), strict=True):
        write_utterances(step.folder, split, (utterance for part in parts for utterance in part))
