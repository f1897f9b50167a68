import numpy as np
import pytest

from hubbub.network import Layer, Network
from hubbub.training.network import LabelledUtterance, LayerShape, NetworkRecipe, train_network
from hubbub.workers import Workers


def random_network(random, offsets, dim=3):
    sizes = [dim, *random.integers(2, 6, len(offsets))]
    layers = [
        Layer(
            *(random.normal(size=shape).astype("f") for shape in ((after, before * len(each)), after)), each
        )
        for each, before, after in zip(offsets, sizes, sizes[1:], strict=False)
    ]
    return Network(layers)


def by_definition(layers, frames, time):
    if not layers:
        return frames[np.clip(time, 0, len(frames) - 1)]
    *below, top = layers
    inputs = np.concatenate([by_definition(below, frames, time + offset) for offset in top.offsets])
    return top.weights @ (np.maximum(inputs, 0) if below else inputs) + top.biases


@pytest.mark.parametrize("length", [0, 1, 2, 7, 1003])
def test_a_stored_network_computes_its_definition_at_any_length(length, tmp_path):
    random = np.random.default_rng(length)
    network = random_network(random, [(-4, 0, 4), (-1, 0, 1), (0,)])
    network.save(tmp_path / "net")
    frames = random.normal(size=(length, 3)).astype("f")
    outputs = Network.load(tmp_path / "net")(frames)
    assert outputs.shape == (length, network.output_dim)
    for time in range(length):
        assert outputs[time] == pytest.approx(by_definition(network.layers, frames, time), rel=1e-3, abs=1e-3)


def test_single_outputs_are_those_of_the_whole():
    random = np.random.default_rng(0)
    network = random_network(random, [(-2, 0, 2), (0,)])
    frames = random.normal(size=(30, 3)).astype("f")
    times = random.integers(30, size=50)
    columns = random.integers(network.output_dim, size=50)
    assert network.outputs_at(frames, times, columns) == pytest.approx(
        network(frames)[times, columns], abs=1e-4
    )


def test_it_learns_labels_that_need_context_alike_on_any_number_of_cores():
    inputs = 100 + 20 * np.random.default_rng(0).normal(size=(40, 90, 4)).astype("f")
    labels = np.roll(inputs, 2, axis=1).argmax(axis=2)
    labels[:, :2] = -1
    data = [
        LabelledUtterance(lambda first, end, frames=frames: frames[first:end], pdfs[:, None])
        for frames, pdfs in zip(inputs, labels, strict=True)
    ]
    recipe = NetworkRecipe([LayerShape(32, (-2, 0, 2))], chunk=8, batch=256, rate=0.01, dropout=0.1)
    one, two = (train_network(recipe, data, 4, 15, Workers(cores)).network(inputs[0]) for cores in (1, 2))
    assert np.array_equal(one, two)
    assert np.mean(one.argmax(axis=1)[2:] == labels[0, 2:]) > 0.9
