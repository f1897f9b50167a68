import math
import random

import pytest
from _kalpy import fstext, lat

from hubbub.kaldi.word_lattice import join_pieces

STATES = 6


def ends_word(label):
    return label % 2 == 0


def paths(lattice, state):
    """Each path's labels, alignment and cost."""
    final = lattice.Final(state)
    if math.isfinite(cost := final.Weight().Value1()):
        yield (), (), cost
    arcs = lat.CompactLatticeArcIterator(lattice, state)
    while not arcs.Done():
        arc = arcs.Value()
        cost = arc.weight.Weight().Value1() + arc.weight.Weight().Value2()
        for labels, alignment, rest in paths(lattice, arc.nextstate):
            yield (arc.olabel,) * bool(arc.olabel) + labels, (*arc.weight.String(), *alignment), cost + rest
        arcs.Next()


def random_lattice(rng):
    lattice = lat.CompactLattice()
    for _ in range(STATES):
        lattice.AddState()
    lattice.SetStart(0)
    lattice.SetFinal(STATES - 1, fstext.CompactLatticeWeight.One())
    for number, source in enumerate([*range(STATES - 1)] * 2, 1):
        weight = fstext.CompactLatticeWeight(fstext.LatticeWeight(rng.random(), rng.random()), [number])
        label = rng.randrange(5)
        target = min(source + rng.randint(1, 2), STATES - 1)
        lattice.AddArc(source, lat.CompactLatticeArc(label, label, weight, target))
    return lattice


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("beam", [1.0, 100.0])
def test_joining_keeps_each_path_within_the_beam_with_its_cost(seed, beam):
    lattice = random_lattice(random.Random(seed))
    before = {alignment: (labels, cost) for labels, alignment, cost in paths(lattice, 0)}
    joined = join_pieces(lattice, beam, ends_word, lambda run: int("".join(map(str, run))))
    after = {alignment: (words, cost) for words, alignment, cost in paths(joined, joined.Start())}
    best = min(cost for _, cost in before.values())
    assert after.keys() >= {alignment for alignment, (_, cost) in before.items() if cost < best + beam}
    for alignment, (words, cost) in after.items():
        labels, original_cost = before[alignment]
        assert list(map(str, words)) == "".join(f"{n}{' ' * ends_word(n)}" for n in labels).split()
        assert cost == pytest.approx(original_cost, abs=1e-5)
