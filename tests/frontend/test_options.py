import numpy as np
import pytest
import soundfile

from hubbub.frontend.cmvn import apply_cmvn
from hubbub.frontend.extract import concatenate
from hubbub.frontend.features import WINDOW
from hubbub.frontend.settings import Frontend
from hubbub.frontend.spectral import SpectralExtractor

NOISE = np.random.default_rng(0).normal(0, 3000, 16000).astype(np.int16)
SAMPLES = NOISE.astype(np.float32) / 32768


def preset(name, **changes):
    return Frontend(**Frontend.PRESETS[name] | changes)


@pytest.mark.parametrize(("name", "dim"), [("etsi", 39), ("mfcc8", 38), ("mfcc16", 47), ("ff16", 48)])
def test_the_presets_have_the_papers_dimensions(name, dim):
    assert len(SpectralExtractor(preset(name)).delta_projection()) == dim


@pytest.mark.parametrize("spectrum", ["power", "magnitude"])
def test_filter_banks_and_log_energy_equal_kaldis(kaldi, spectrum):
    soundfile.write(kaldi.folder / "a.wav", NOISE, 16000)
    options = (
        "--dither=0 --use-energy --window-type=hamming --frame-length=30 --preemphasis-coefficient=0 "
        f"--low-freq=64 --high-freq=7000 --num-mel-bins=18 --use-power={str(spectrum == 'power').lower()}"
    )
    [expected] = kaldi.matrices(f"echo a a.wav | compute-fbank-feats {options} scp:- ark,t:-")
    np.testing.assert_allclose(
        SpectralExtractor(preset("ff16", type="fbank", energy="log", spectrum=spectrum))(SAMPLES).values,
        expected,
        atol=0.01,
    )


def test_frequency_filtering_takes_the_difference_of_the_bands_either_side():
    bands = SpectralExtractor(preset("ff16", type="fbank"))(SAMPLES).values[:, 1:]
    whole = SpectralExtractor(preset("ff16", end_points=True))(SAMPLES).values[:, 1:]
    np.testing.assert_allclose(whole[:, 1:-1], bands[:, 2:] - bands[:, :-2], atol=1e-4)
    np.testing.assert_allclose(whole[:, [0, -1]], bands[:, [1, -2]] * [1, -1], atol=1e-4)
    np.testing.assert_allclose(
        SpectralExtractor(preset("ff16"))(SAMPLES).values[:, 1:], whole[:, 1:-1], atol=1e-4
    )


@pytest.mark.parametrize("matrix", [SpectralExtractor.delta_projection, SpectralExtractor.lda_basis])
def test_without_static_energy_the_level_cannot_be_seen_but_its_changes_can(matrix):
    rows = matrix(SpectralExtractor(Frontend(static_energy=False))).reshape(-1, WINDOW, 13)
    np.testing.assert_allclose(rows[:, :, 0].sum(axis=1), 0, atol=1e-9)
    assert rows[:, :, 0].any()


def test_the_rows_heard_at_a_lower_rate_ignore_what_lies_above_it():
    extractor = SpectralExtractor(preset("ff16"))
    kept = extractor.rows_at_rate(extractor.delta_projection(), 8000)
    whistle = 0.05 * np.sin(2 * np.pi * 5500 / 16000 * np.arange(16000, dtype=np.float32))
    change = np.abs(extractor(SAMPLES + whistle).values - extractor(SAMPLES).values)[:, 1:].mean(axis=0)
    assert kept.sum() == 3 * 11
    assert change[kept[:16]].max() < 0.01 < change[~kept[:16]].max()


def test_normalising_over_speech_does_not_depend_on_the_pauses():
    settings = Frontend(cmvn_over="speech", unit_variance=True)
    speech = SpectralExtractor(settings)(SAMPLES)
    padded = concatenate([speech, SpectralExtractor(settings)(SAMPLES / 1000)])
    normalised = apply_cmvn(speech.values, speech, settings)
    np.testing.assert_allclose(apply_cmvn(speech.values, padded, settings), normalised, atol=1e-4)
    np.testing.assert_allclose(normalised.std(axis=0), 1, atol=1e-3)


@pytest.mark.parametrize("name", ["etsi", "mfcc8", "mfcc16", "ff16"])
def test_energy_is_in_decibels_whatever_the_front_end(name):
    extractor = SpectralExtractor(preset(name))
    np.testing.assert_allclose(extractor(SAMPLES).energy - extractor(SAMPLES / 10).energy, 20, atol=0.05)
    assert np.isnan(extractor(0 * SAMPLES).energy).all()
