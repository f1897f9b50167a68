import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import norm

from hubbub.acoustic.accumulator import GmmAccumulator
from hubbub.acoustic.gmm import Gmm
from hubbub.acoustic.model import AcousticModel, decode_gmm
from hubbub.acoustic.scorer import log_likelihoods, posteriors
from hubbub.acoustic.update import reestimate, split


def moments_of(aligned, part=slice(None)):
    gmm, frames = aligned.model.gmm, aligned.features.frames[part]
    return GmmAccumulator.of(frames, posteriors(gmm, frames, aligned.pdfs[part]), len(gmm.weights))


@pytest.mark.parametrize("seed", range(10))
def test_likelihoods_follow_the_definition(seed):
    random = np.random.default_rng(seed)
    sizes, dim = random.integers(1, 40, 5), random.integers(1, 45)
    weights = np.concatenate([random.dirichlet(np.ones(size)) for size in sizes])
    shape = len(weights), dim
    gmm = Gmm(np.cumsum([0, *sizes]), weights, random.normal(size=shape), random.uniform(0.05, 4, shape))
    frames = random.normal(0, 10 ** random.uniform(-1, 1), (random.integers(1, 40), dim)).astype(np.float32)
    each = np.log(weights) + norm.logpdf(frames[:, None], gmm.means, np.sqrt(gmm.variances)).sum(axis=2)
    expected = np.stack(
        [logsumexp(part, axis=1) for part in np.split(each, gmm.bounds[1:-1], axis=1)], axis=1
    )
    np.testing.assert_allclose(log_likelihoods(gmm, frames), expected, rtol=2e-6, atol=2e-5)


def test_likelihoods_equal_kaldis(kaldi, aligned):
    kaldi.write("feats", [aligned.features[0]])
    [expected] = kaldi.matrices(f"gmm-compute-likes '{aligned.mdl}' ark:feats ark,t:-")
    np.testing.assert_allclose(log_likelihoods(aligned.model.gmm, aligned.features[0]), expected, rtol=1e-4)


def test_statistics_equal_kaldis(kaldi_on_aligned, aligned):
    _, *parts = kaldi_on_aligned.matrices("gmm-acc-stats-ali --binary=false mdl ark:feats ark:ali -")
    accumulator = moments_of(aligned)
    np.testing.assert_allclose(
        accumulator.counts, np.concatenate(parts[0::3], axis=1)[0], rtol=2e-3, atol=0.02
    )  # We leave out shares under 1e-4.
    np.testing.assert_allclose(accumulator.sums[:, 0], np.concatenate(parts[1::3]), rtol=2e-3, atol=0.1)
    np.testing.assert_allclose(accumulator.sums[:, 1], np.concatenate(parts[2::3]), rtol=2e-3, atol=0.5)


def test_statistics_of_shards_add_up(aligned):
    whole, joined = (
        moments_of(aligned),
        moments_of(aligned, slice(1000)) + moments_of(aligned, slice(1000, None)),
    )
    np.testing.assert_allclose(joined.sums, whole.sums, atol=1e-8)
    assert joined.log_likelihood == pytest.approx(whole.log_likelihood)


def test_the_update_equals_kaldis(kaldi_on_aligned, aligned):
    options = "--remove-low-count-gaussians=false --min-gaussian-occupancy=5"
    kaldi_on_aligned(f"gmm-acc-stats-ali mdl ark:feats ark:ali - | gmm-est {options} mdl - new")
    expected, accumulator = decode_gmm((kaldi_on_aligned.folder / "new").read_bytes()), moments_of(aligned)
    found, seen = reestimate(aligned.model.gmm, accumulator, min_count=0), accumulator.counts > 20
    assert seen.sum() > 50
    np.testing.assert_allclose(found.means[seen], expected.means[seen], atol=2e-3)
    np.testing.assert_allclose(found.variances[seen], expected.variances[seen], rtol=5e-3)


def test_a_pdf_without_frames_becomes_the_gaussian_of_all_data():
    frames = np.random.default_rng(0).normal(3, 2, (500, 2)).astype(np.float32)
    gmm = reestimate(Gmm.standard(2, 2), GmmAccumulator.by_class(frames, np.zeros(500, int), 2))
    np.testing.assert_allclose(gmm.means[1], frames.mean(axis=0), rtol=1e-5)
    np.testing.assert_allclose(gmm.variances[1], frames.var(axis=0), rtol=1e-4)


def test_splitting_keeps_each_mixtures_mean_and_spares_thin_pdfs():
    gmm, random = Gmm.standard(3, 4), np.random.default_rng(0)
    for _ in range(6):
        gmm = split(gmm, np.array([30.0, 1000, 100_000]), 30, random)
    sizes = np.diff(gmm.bounds)
    assert sizes[0] == 1 < sizes[1] < sizes[2]
    assert 28 <= sizes.sum() <= 30
    np.testing.assert_allclose(gmm.per_pdf(gmm.weights), 1)
    np.testing.assert_allclose(gmm.per_pdf(gmm.weights[:, None] * gmm.means), 0, atol=1e-12)


def test_a_saved_model_loads_whole(trained):
    model, loaded = trained.stages["sat"].model, AcousticModel.load(trained.folder / "sat")
    assert loaded.hmms.phones == model.hmms.phones
    np.testing.assert_array_equal(loaded.hmms.cost, model.hmms.cost)
    for ours, theirs in ((model.gmm, loaded.gmm), (model.alignment_gmm, loaded.alignment_gmm)):
        np.testing.assert_allclose(theirs.means, ours.means, rtol=1e-5)
        np.testing.assert_allclose(theirs.variances, ours.variances, rtol=1e-5)
