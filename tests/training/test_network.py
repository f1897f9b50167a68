import numpy as np
import pytest

from hubbub.acoustic.network import Network
from hubbub.training import network as training
from hubbub.workers import Workers


@pytest.mark.parametrize("seed", range(5))
def test_the_gradient_is_the_slope_of_the_cross_entropy(seed):
    random, sizes = np.random.default_rng(seed), (4, 6, 5, 3)
    parameters, direction = random.normal(size=(2, len(training._start(sizes).parameters)))
    batch = random.normal(size=(7, 4)), random.integers(3, size=7)
    (slope, here), (_, there) = (
        training._gradient(training._layers(parameters + step * direction, sizes), *batch)
        for step in (0, 1e-7)
    )
    assert slope @ direction == pytest.approx((here - there) / 1e-7, rel=1e-3)


def test_it_learns_the_pdfs_alike_on_any_number_of_cores(trained, aligned, tmp_path, monkeypatch):
    monkeypatch.setattr(training, "HIDDEN", (64,))
    count, found = aligned.model.hmms.pdf_count, []
    for cores in (1, 2):
        training.train_network(aligned.features.frames, aligned.pdfs, count, 10, Workers(cores))[0].save(
            tmp_path / "net"
        )
        found.append((tmp_path / "net").read_bytes())
    assert found[0] == found[1]
    times, pdfs = np.divmod(np.arange(500 * count), count)
    scores = Network.load(tmp_path / "net").scores(aligned.features.frames, times, pdfs).reshape(500, count)
    assert np.mean(scores.argmax(axis=1) == aligned.pdfs[:500]) > 0.4
