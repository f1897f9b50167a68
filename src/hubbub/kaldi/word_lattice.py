"""From a lattice of pieces to one of whole words, of which Kaldi can find the times and posteriors."""

import heapq
import math
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from _kalpy import fstext, lat

from hubbub.kaldi.lattice import Lattice

MOST_WORDS = 200
"""The likeliest so many that start at a state are kept. Pieces combine in exponentially many ways."""
_END = -1  # The state that a final weight leads to.


class _Path(NamedTuple):
    graph_cost: float
    acoustic_cost: float
    labels: tuple[int, ...]
    alignment: list[int]
    target: int

    @property
    def cost(self) -> float:
        return self.graph_cost + self.acoustic_cost

    def then(self, other: "_Path") -> "_Path":
        return _Path(
            self.graph_cost + other.graph_cost,
            self.acoustic_cost + other.acoustic_cost,
            self.labels + other.labels,
            self.alignment + other.alignment,
            other.target,
        )


def join_pieces(
    lattice: Lattice,
    beam: float,
    ends_word: Callable[[int], bool],
    label_of: Callable[[tuple[int, ...]], int],
) -> Lattice:
    """An arc for each run of labels that makes a word, on a path within `beam` of the best.

    `lattice` is weighted. `label_of` numbers a word, given the labels of its pieces.
    """
    if not lattice.NumStates():
        return lattice
    lattice.TopSort()
    steps = [list(_steps(lattice, state)) for state in range(lattice.NumStates())]
    to_end = {_END: 0.0}
    for state in reversed(range(len(steps))):
        to_end[state] = min((step.cost + to_end[step.target] for step in steps[state]), default=math.inf)

    def words_from(state: int, budget: float) -> Iterator[_Path]:
        """Best first. The end of the lattice may cut one short, or come in place of one."""
        queue = [(to_end[state], _Path(0.0, 0.0, (), [], state))]
        while queue:
            _, path = heapq.heappop(queue)
            if path.target == _END or (path.labels and ends_word(path.labels[-1])):
                yield path
                continue
            for step in steps[path.target]:
                if (total := path.cost + step.cost + to_end[step.target]) <= budget:
                    heapq.heappush(queue, (total, path.then(step)))

    joined = lat.CompactLattice()
    for _ in range(len(steps) + 1):
        joined.AddState()
    joined.SetStart(lattice.Start())
    joined.SetFinal(len(steps), fstext.CompactLatticeWeight.One())
    from_start = {lattice.Start(): 0.0}
    for state in range(len(steps)):
        if state not in from_start:  # It lies inside a word, or outside the beam.
            continue
        budget = to_end[lattice.Start()] + beam - from_start[state]
        for word in islice(words_from(state, budget), MOST_WORDS):
            cost = from_start[state] + word.cost
            from_start[word.target] = min(cost, from_start.get(word.target, math.inf))
            costs = fstext.LatticeWeight(word.graph_cost, word.acoustic_cost)
            weight = fstext.CompactLatticeWeight(costs, word.alignment)
            label = label_of(word.labels) if word.labels else 0
            target = len(steps) if word.target == _END else word.target
            joined.AddArc(state, lat.CompactLatticeArc(label, label, weight, target))
    joined.Connect()
    return joined


def _steps(lattice: Lattice, state: int) -> Iterator[_Path]:
    """Its arcs, and any final weight."""

    def step(weight: fstext.CompactLatticeWeight, label: int, target: int) -> _Path:
        costs = weight.Weight()  # A view, valid only while `weight` lives.
        return _Path(costs.Value1(), costs.Value2(), (label,) if label else (), weight.String(), target)

    arcs = lat.CompactLatticeArcIterator(lattice, state)
    while not arcs.Done():
        arc = arcs.Value()
        yield step(arc.weight, arc.olabel, arc.nextstate)
        arcs.Next()
    if math.isfinite((final := step(lattice.Final(state), 0, _END)).cost):
        yield final
