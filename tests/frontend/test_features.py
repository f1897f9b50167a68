import numpy as np
import pytest
import soundfile

from hubbub.frontend.activity import cut_at_lulls
from hubbub.frontend.cmvn import normalise_speakers
from hubbub.frontend.features import Features, batches, splice
from hubbub.frontend.settings import Frontend
from hubbub.frontend.spectral import SpectralExtractor
from hubbub.workers import Workers


@pytest.mark.parametrize("rate", [8000, 16000])
def test_cepstra_equal_kaldis(kaldi, rate):
    samples = (np.random.default_rng(0).normal(0, 3000, 3 * rate + 57) + 500).astype(np.int16)
    soundfile.write(kaldi.folder / "a.wav", samples, rate)
    options = f"--use-energy=false --dither=0 --sample-frequency={rate}"
    [expected] = kaldi.matrices(f"echo a a.wav | compute-mfcc-feats {options} scp:- ark,t:-")
    found = SpectralExtractor(Frontend(rate=rate))(samples.astype(np.float32) / 32768).values
    np.testing.assert_allclose(found, expected, atol=0.01)


def test_digital_silence_has_finite_cepstra():
    assert np.isfinite(SpectralExtractor(Frontend())(np.zeros(1600, np.float32)).values).all()


@pytest.mark.parametrize(("samples", "frames"), [(0, 0), (399, 0), (400, 1), (559, 1), (560, 2)])
def test_only_whole_windows_make_frames(samples, frames):
    assert SpectralExtractor(Frontend())(np.zeros(samples, np.float32)).values.shape == (frames, 13)


@pytest.mark.parametrize("length", [1, 3, 50])
def test_splicing_and_deltas_equal_kaldis(kaldi, length):
    frames = np.random.default_rng(length).normal(size=(length, 5)).astype(np.float32)
    kaldi.write("feats", [frames])
    np.testing.assert_allclose(splice(frames), kaldi.matrices("splice-feats ark:feats ark,t:-")[0], atol=1e-5)
    projected = Features(frames, np.array([0, length]), np.array([0]), np.zeros(length)).project(
        SpectralExtractor(Frontend(cepstra=5)).delta_projection(), Workers()
    )
    np.testing.assert_allclose(projected.frames, kaldi.matrices("add-deltas ark:feats ark,t:-")[0], atol=1e-5)


def test_each_speakers_mean_is_zero(trained):
    features = normalise_speakers(Features.load(trained.folder / "train"), Frontend(cmvn_over="all"))
    means = [features.frames[features.span_of(speaker)].mean(axis=0) for speaker in features.by_speaker]
    assert len(means) == len({u.speaker for u in trained.data.utterances})
    np.testing.assert_allclose(means, 0, atol=1e-3)


@pytest.mark.parametrize("seed", range(20))
def test_batches_hold_every_utterance_once(seed):
    random = np.random.default_rng(seed)
    bounds = np.cumsum([0, *random.integers(0, 4, random.integers(1, 30)) ** 4])
    assert [n for batch in batches(bounds, 50) for n in batch] == list(range(len(bounds) - 1))


def test_pooled_corpora_share_no_speaker():
    part = Features(np.ones((4, 2), np.float32), np.array([0, 1, 4]), np.array([0, 0]), np.zeros(4))
    pooled = Features.pooled([part, part])
    assert pooled.by_speaker == [range(2), range(2, 4)]
    assert pooled.bounds.tolist() == [0, 1, 4, 5, 8]


def test_a_long_utterance_is_cut_in_its_pauses():
    energy = np.ones(20_000)
    for pause in range(1000, 20_000, 2000):
        energy[pause : pause + 40] = 0
    parts = list(cut_at_lulls(range(100, 20_000), energy))
    assert max(map(len, parts)) <= 6000
    assert [frame for part in parts for frame in part] == list(range(100, 20_000))
    assert not energy[[part.start for part in parts[1:]]].any()
