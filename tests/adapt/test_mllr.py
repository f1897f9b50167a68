import numpy as np
import pytest

from hubbub.acoustic.accumulator import GmmAccumulator
from hubbub.acoustic.gmm import Gmm
from hubbub.adapt.mllr import RegressionTree


@pytest.fixture
def gmm():
    random = np.random.default_rng(0)
    return Gmm(np.arange(401), np.ones(400), random.normal(0, 2, (400, 3)), random.uniform(0.5, 2, (400, 3)))


def test_much_speech_recovers_the_transforms_of_speech_and_of_pauses(gmm):
    is_speech = np.arange(400) >= 20
    wanted = np.where(
        is_speech[:, None], gmm.means @ [[1, 0.2, 0], [0, 0.9, 0], [0.1, 0, 1]] + 1, gmm.means - 2
    )
    tree = RegressionTree(gmm, is_speech)
    accumulator = GmmAccumulator.drawn_from(
        Gmm(gmm.bounds, gmm.weights, wanted, gmm.variances), np.full(400, 1e5)
    )
    np.testing.assert_allclose(tree.apply(tree.estimate(accumulator)).means, wanted, atol=0.01)


def test_no_speech_leaves_the_means_as_they_are(gmm):
    tree = RegressionTree(gmm, np.ones(400, bool))
    np.testing.assert_allclose(
        tree.apply(tree.estimate(GmmAccumulator.drawn_from(gmm, np.zeros(400)))).means, gmm.means, atol=1e-5
    )
