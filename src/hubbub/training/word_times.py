"""The times of a corpus's words, by which conditions are made and keywords are scored."""

from dataclasses import replace

import numpy as np

from hubbub.acoustic.marks import word_marks
from hubbub.acoustic.model import AcousticModel
from hubbub.corpus.utterance import WORD, Utterance
from hubbub.search.align import CAREFUL_BEAMS
from hubbub.training.data import TrainingSet
from hubbub.workers import Workers


def with_word_times(
    model: AcousticModel, data: TrainingSet, part: range, workers: Workers
) -> list[Utterance]:
    data = replace(data, chosen=np.array(part, int))
    features = data.features.project(model.projection, workers, data.chosen)
    alignment = data.aligner(model.hmms, workers, beams=CAREFUL_BEAMS)(features, model.gmm)
    return [
        replace(data.utterances[n], marks={WORD: tuple(word_marks(alignment[span], model.hmms, words))})
        for n, words, span in zip(part, data.words, data.spans, strict=True)
    ]
