from dataclasses import replace

import numpy as np
import pytest

from hubbub.arrays import runs_of
from hubbub.errors import InputError
from hubbub.training.flat_start import find_pauses
from hubbub.training.schedule import Schedule
from hubbub.training.settings import Stage, Training
from hubbub.training.stages import train_stage
from hubbub.training.trained import MISMATCH, NOT_ALIGNED
from hubbub.workers import Workers


def test_one_core_trains_the_same_model_as_two(trained):
    alone = train_stage(Stage("lda_mllt"), trained.data, trained.stages["tri"], Workers(1)).model
    np.testing.assert_array_equal(alone.gmm.means, trained.stages["lda_mllt"].model.gmm.means)


def test_utterances_with_too_many_words_or_none_are_listed_and_the_rest_are_trained_on(trained):
    transcripts = list(trained.data.transcripts)
    transcripts[3], transcripts[5], transcripts[7] = (
        transcripts[3] * 100,
        (),
        ("unheard-of", *transcripts[7][1:]),
    )
    data = replace(trained.data, transcripts=transcripts, chosen=np.arange(80))
    left_out = train_stage(Stage("mono"), data, None, Workers(2)).left_out(data)
    assert left_out == {data.utterances[3].id: NOT_ALIGNED, data.utterances[5].id: MISMATCH}


def shifted(data, utterances):
    transcripts = [data.transcripts[n - (n in utterances)] for n in range(len(data.transcripts))]
    return replace(data, transcripts=transcripts)


def test_swapped_transcripts_are_left_out_for_good_and_right_ones_stay(trained):
    wrong = range(5, 180, 12)
    data = shifted(trained.data, wrong)
    mono = train_stage(Stage("mono"), data, None, Workers(2))
    assert mono.mismatched <= set(wrong)
    assert len(mono.mismatched) >= 0.8 * len(wrong)
    assert set(train_stage(Stage("tri"), data, mono, Workers(2)).unaligned(data)) == mono.mismatched
    mono.require_enough(data, 0.1)


@pytest.mark.parametrize("speakers", [8, 26])
def test_training_stops_when_many_speakers_transcripts_are_shifted(trained, speakers):
    data = shifted(trained.data, range(trained.data.features.by_speaker[speakers - 1].stop))
    with pytest.raises(InputError, match=r"training utterances do not match their audio.*voice0"):
        train_stage(Stage("mono"), data, None, Workers(2)).require_enough(data, 0.1)


def test_pauses_start_in_silence_and_a_plosives_closure_does_not():
    energy = np.repeat([20.0, 70, 20, 70, 20, 70, np.nan], [30, 40, 8, 40, 50, 40, 10])
    energy[140] = 70  # a click
    assert runs_of(find_pauses(energy)) == [[0, 30], [118, 168], [208, 218]]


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
