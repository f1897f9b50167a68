import numpy as np
import pytest

from hubbub.kaldi.fst import assemble, make_arcs, read_fst, write_fst
from hubbub.search.compose import LexiconFst, compose


def paths(fst, state=None):
    """Every path of an acyclic graph: its inputs, its outputs and its cost."""
    final, first, count, _, _ = fst.states[fst.start if state is None else state].tolist()
    if np.isfinite(final):
        yield (), (), final
    for ilabel, olabel, weight, target in fst.arcs[first : first + count].tolist():
        for inputs, outputs, cost in paths(fst, target):
            yield (ilabel,) * bool(ilabel) + inputs, (olabel,) * bool(olabel) + outputs, weight + cost


def random_graph(random):
    sources, labels = random.integers(0, 4, 10), random.integers(0, 5, 10)
    arcs = make_arcs(labels, labels, random.uniform(0, 3, 10), random.integers(sources + 1, 5))
    return assemble(sources, arcs, np.array([np.inf, np.inf, 1.5, np.inf, 0.5]), 0)


@pytest.mark.parametrize("seed", range(50))
def test_substitution_keeps_every_path_and_its_cost(seed):
    random = np.random.default_rng(seed)
    graph = random_graph(random)
    pronunciations = [
        [
            (tuple(random.integers(1, 3, random.integers(0, 4)).tolist()), random.uniform())
            for _ in range(count)
        ]
        for count in random.integers(1, 3, 4)
    ]
    expected = []
    for inputs, outputs, cost in paths(graph):
        spelt = [((), cost)]
        for label in inputs:
            spelt = [
                (start + more, paid + extra)
                for start, paid in spelt
                for more, extra in pronunciations[label - 1]
            ]
        expected += [(symbols, outputs, total) for symbols, total in spelt]
    found = sorted(paths(compose(graph, LexiconFst.of(pronunciations))))
    assert [path[:2] for path in found] == [path[:2] for path in sorted(expected)]
    assert [path[2] for path in found] == pytest.approx([path[2] for path in sorted(expected)], abs=1e-4)


def test_sequences_share_their_beginnings_and_endings():
    graph = assemble(
        np.zeros(2, int), make_arcs(np.array([1, 2]), 0, 0.0, np.ones(2, int)), np.array([np.inf, 0]), 0
    )
    assert len(compose(graph, LexiconFst.of([[((1, 2, 3, 5, 6), 0)], [((1, 2, 4, 5, 6), 0)]])).arcs) == 6


def test_openfst_and_we_read_each_others_files(kaldi):
    graph = random_graph(np.random.default_rng(0))
    write_fst(graph, kaldi.folder / "ours")
    kaldi("fstconvert --fst_type=vector ours plain; fstconvert --fst_type=const --fst_align plain theirs")
    assert list(paths(read_fst(kaldi.folder / "theirs"))) == list(paths(graph))
