import numpy as np
import pytest

from hubbub.acoustic.accumulator import GmmAccumulator
from hubbub.acoustic.scorer import posteriors
from hubbub.adapt.affine import FmllrAccumulator, apply, compose, identity, mllt
from hubbub.adapt.lda import LdaAccumulator
from hubbub.adapt.speaker import FmllrEstimator


@pytest.fixture(scope="module")
def shares(aligned):
    return posteriors(aligned.model.gmm, aligned.features.frames, aligned.pdfs)


@pytest.fixture(scope="module")
def statistics(aligned, shares):
    return FmllrAccumulator.of(aligned.model.gmm, aligned.features.frames, shares)


def distortion(seed, dim=40):
    return identity(dim) + np.random.default_rng(seed).normal(0, 0.03, (dim, dim + 1))


def test_fmllr_equals_kaldis(kaldi_on_aligned, statistics):
    everyone = "echo all $(cut -d' ' -f1 ali) > spk2utt"
    command = f"{everyone}; gmm-est-fmllr --spk2utt=ark:spk2utt mdl ark:feats ark:post ark,t:-"
    np.testing.assert_allclose(
        statistics.maximise(identity(40), 40), kaldi_on_aligned.matrices(command)[0], atol=5e-3
    )


def test_mllt_equals_kaldis(kaldi_on_aligned, aligned, shares, statistics):
    command = "gmm-acc-mllt --rand-prune=0 mdl ark:feats ark:post acc; est-mllt --binary=false - acc"
    accumulator = GmmAccumulator.of(aligned.features.frames, shares, len(aligned.model.gmm.weights))
    np.testing.assert_allclose(
        mllt(aligned.model.gmm, statistics, accumulator), kaldi_on_aligned.matrices(command)[0], atol=0.02
    )


def test_lda_equals_kaldis_up_to_sign(kaldi_on_aligned, aligned):
    [expected] = kaldi_on_aligned.matrices(
        "acc-lda mdl ark:feats ark:post acc; est-lda --binary=false --dim=10 - acc"
    )
    found = LdaAccumulator.of(aligned.features.frames, aligned.pdfs, aligned.model.hmms.pdf_count).projection(
        10, np.eye(40)
    )
    np.testing.assert_allclose(
        found * np.sign((found * expected).sum(axis=1, keepdims=True)), expected, atol=2e-3
    )


def test_each_sweep_raises_the_objective(statistics):
    def objective(w):
        curved = np.einsum("ij,ijk,ik", w, statistics.quadratic, w)
        return statistics.count * np.linalg.slogdet(w[:, :-1])[1] + (w * statistics.linear).sum() - curved / 2

    objectives = [objective(statistics.maximise(distortion(0), sweeps)) for sweeps in range(5)]
    assert (np.diff(objectives) > 0).all()


def test_the_prior_alone_gives_the_transform_that_it_is_centred_on(aligned):
    prior = FmllrAccumulator.expected(aligned.model.gmm).centred_on(distortion(1))
    np.testing.assert_allclose(prior.maximise(distortion(1)), distortion(1), atol=2e-3)


def test_composing_equals_applying_in_turn():
    frames = np.random.default_rng(0).normal(size=(5, 40)).astype(np.float32)
    both = apply(compose(distortion(1), distortion(2)), frames)
    np.testing.assert_allclose(both, apply(distortion(1), apply(distortion(2), frames)), atol=1e-5)


@pytest.mark.parametrize("frames", [0, 5])
def test_a_speaker_with_next_to_no_speech_stays_near_the_identity(aligned, frames):
    part = slice(100, 100 + frames)
    adapter = FmllrEstimator(aligned.model.hmms, aligned.model.gmm)
    [found] = adapter.estimate(
        aligned.features.frames[part], aligned.alignment[part], np.zeros(frames, int), None
    )
    np.testing.assert_allclose(found[:, :-1], np.eye(40), atol=0.15)
