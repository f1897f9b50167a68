"""Composition with a lexicon FST: each label of a graph becomes the sequences that it stands for.

This one operation turns words into phones, and phones in context into HMM states. Sequences that leave
a state share their common beginning, with costs pushed forward, and those that reach a state share their
common ending. That gives most of what determinising and minimising a composition would, in one pass.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hubbub.arrays import Floats, Ints, Records, Scalar, bounds_of
from hubbub.jit import inner_kernel, kernel
from hubbub.kaldi.fst import ARC, Fst, assemble

type PhoneSequences = Sequence[tuple[Sequence[int], float]]
"""The sequences that one label may stand for, each with its cost."""


class LexiconFst(NamedTuple):
    bounds: Ints
    """[labels + 1]: label n stands for any of the rows from `bounds[n]` up to `bounds[n + 1]`."""
    symbols: Ints
    """[rows, longest + 1], padded with zeros."""
    costs: Floats
    """[rows]"""

    @classmethod
    def of(cls, labels: Sequence[PhoneSequences]) -> "LexiconFst":
        """Starting with label 1."""
        rows = [((), 0.0), *(row for label in labels for row in label)]
        lengths = np.array([len(sequence) for sequence, _ in rows])
        symbols = np.zeros((len(rows), lengths.max() + 1), np.int32)
        symbols[np.arange(symbols.shape[1]) < lengths[:, None]] = [
            s for sequence, _ in rows for s in sequence
        ]
        return cls(
            bounds_of([1, *map(len, labels)]), symbols, np.array([cost for _, cost in rows], np.float32)
        )


def compose(graph: Fst, lexicon_fst: LexiconFst) -> Fst:
    """Every path keeps its cost and its output labels, and every state its number."""
    rank = np.argsort(np.lexsort(lexicon_fst.symbols.T[::-1]))
    length = np.count_nonzero(lexicon_fst.symbols, axis=1)
    most = int(np.diff(bounds_of(length + 1)[lexicon_fst.bounds])[graph.arcs["ilabel"]].sum())
    sources = np.empty(most, np.int32)
    arcs = np.empty(most, ARC)
    count, states = _compose(graph.states, graph.arcs, lexicon_fst, rank, length, sources, arcs)
    finals = np.full(states, np.inf, np.float32)
    finals[: len(graph.states)] = graph.states["final"]
    return assemble(sources[:count], arcs[:count], finals, graph.start)


@inner_kernel
def put_arc(arcs: Records, at: int, ilabel: int, olabel: int, weight: Scalar, target: int) -> None:
    arc = arcs[at]
    arc["ilabel"] = ilabel
    arc["olabel"] = olabel
    arc["weight"] = weight
    arc["next"] = target


@kernel
def _compose(
    states: Records,
    arcs: Records,
    lexicon_fst: LexiconFst,
    rank: Ints,
    length: Ints,
    sources: Ints,
    out: Records,
) -> tuple[int, int]:
    bounds, symbols, costs = lexicon_fst
    made = 0
    fresh = len(states)
    # The one-arc states that lead into a state form a list: its newest arc, and each arc's predecessor.
    newest = np.full(len(states) + len(out), -1, np.int32)
    older = np.empty(len(out), np.int32)
    items = [(0, 0, 0, 0.0)]  # rank, row, arc, cost
    branches = [(0, 0, 0, 0, 0.0)]  # state, first item, end of items, symbols used, cost paid
    branches.clear()
    for s in range(len(states)):
        items.clear()
        for a in range(np.int64(states[s]["first"]), np.int64(states[s]["first"] + states[s]["count"])):
            for row in range(bounds[arcs[a]["ilabel"]], bounds[arcs[a]["ilabel"] + 1]):
                items.append((rank[row], row, a, float(arcs[a]["weight"]) + costs[row]))
        if len(items) > 1:
            items.sort()
        branches.append((s, 0, len(items), 0, 0.0))
        while branches:
            state, i, end, depth, paid = branches.pop()
            while i < end:
                _, row, a, cost = items[i]
                symbol = symbols[row, depth]
                j = i + 1
                while symbol and j < end and symbols[items[j][1], depth] == symbol:
                    cost = min(cost, items[j][3]) - np.log1p(np.exp(-abs(cost - items[j][3])))
                    j += 1
                olabel = arcs[a]["olabel"]
                target = int(arcs[a]["next"])
                if j > i + 1:
                    olabel = 0
                    target = fresh
                    fresh += 1
                    branches.append((target, i, j, depth + 1, cost))
                else:
                    for d in range(length[row] - 1, depth, -1):
                        known = newest[target]
                        while known >= 0 and out[known]["ilabel"] != symbols[row, d]:
                            known = older[known]
                        if known < 0:
                            known = made
                            sources[made] = fresh
                            older[made] = newest[target]
                            newest[target] = made
                            put_arc(out, made, symbols[row, d], 0, 0.0, target)
                            made += 1
                            fresh += 1
                        target = sources[known]
                sources[made] = state
                put_arc(out, made, symbol, olabel, cost - paid, target)
                made += 1
                i = j
    return made, fresh
