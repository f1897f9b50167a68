from dataclasses import replace

import numpy as np
import pytest

from hubbub.arrays import bounds_of
from hubbub.inference.recogniser import Recogniser
from hubbub.inference.speaking_rate import estimate_slowness
from hubbub.kaldi.lattice import best_words, weighted
from hubbub.workers import Workers


def test_the_training_speech_has_the_usual_rate_and_longer_states_a_slower_one(trained):
    stage = trained.stages["sat"]
    hmms, alignment = stage.model.hmms, np.asarray(stage.alignment)
    longer = np.column_stack([alignment, alignment - (alignment % 2 == 0)]).ravel()[
        np.repeat(alignment > 0, 2)
    ]
    assert estimate_slowness(alignment, hmms) == pytest.approx(1, abs=0.05)
    assert estimate_slowness(longer, hmms) == pytest.approx(2, abs=0.1)
    assert estimate_slowness(alignment[:0], hmms) == 1


def test_slowed_speech_gains_fewer_words_if_its_rate_is_followed(trained):
    features = trained.test.features
    slowed = replace(
        features,
        frames=np.repeat(features.frames, 2, axis=0),
        energy=np.repeat(features.energy, 2),
        bounds=bounds_of(2 * features.lengths),
    )

    def extra_words(**settings):
        recogniser = Recogniser(trained.system(**settings), trained.graph, Workers(2))
        found = recogniser.lattices(recogniser.adapt(slowed))
        recognised = sum(len(best_words(weighted(lattice, 14, 0))) for lattice, _ in found)
        return recognised - sum(len(utterance.words) for utterance in trained.test.utterances)

    assert abs(extra_words()) < extra_words(speaking_rate=False)
