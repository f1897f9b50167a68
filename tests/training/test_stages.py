from dataclasses import replace

import numpy as np
import pytest

from hubbub.errors import InputError
from hubbub.training.schedule import Schedule
from hubbub.training.settings import Stage, Training
from hubbub.training.stages import train_stage
from hubbub.workers import Workers


def test_one_core_trains_the_same_model_as_two(trained):
    alone = train_stage(Stage("lda_mllt"), trained.data, trained.stages["tri"], Workers(1)).model
    np.testing.assert_array_equal(alone.gmm.means, trained.stages["lda_mllt"].model.gmm.means)


def test_an_utterance_too_short_for_its_words_is_listed_and_the_rest_are_trained_on(trained):
    transcripts = list(trained.data.transcripts)
    transcripts[3], transcripts[5], transcripts[7] = (
        transcripts[3] * 100,
        (),
        ("unheard-of", *transcripts[7][1:]),
    )
    data = replace(trained.data, transcripts=transcripts, chosen=np.arange(80))
    assert train_stage(Stage("mono"), data, None, Workers(2)).unaligned(data).tolist() == [3]


def test_transcripts_that_never_align_are_an_input_error(trained):
    data = replace(
        trained.data, transcripts=[words * 100 for words in trained.data.transcripts], chosen=np.arange(4)
    )
    with pytest.raises(InputError, match="No training utterance aligns"):
        train_stage(Stage("mono"), data, None, Workers())


def test_a_single_utterance_trains_every_stage(trained):
    data, last = replace(trained.data, chosen=np.arange(1)), None
    for stage in Training().stages():
        last = train_stage(stage, data, last, Workers())
    assert last.alignment.all()
    assert np.isfinite(last.model.gmm.means).all()


def test_models_grow_with_the_speech_unless_the_config_sets_their_size():
    small, large = (Schedule.of(Stage("sat", last=True), hours * 360_000) for hours in (1, 40))
    assert small.leaves < large.leaves and small.gaussians < large.gaussians
    chosen = Schedule.of(Training(leaves=50, gaussians=70).stages()[-1], 360_000)
    assert (chosen.leaves, chosen.gaussians) == (50, 70)
