"""From a graph of phones to a graph of transition ids: the H and C of HCLG."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hubbub.acoustic.hmm import Hmms
from hubbub.arrays import Flags, Floats, Ints, Records
from hubbub.jit import kernel
from hubbub.kaldi.fst import Fst, assemble
from hubbub.search.compose import LexiconFst, compose, put_arc


def expand(graph: Fst, hmms: Hmms) -> Fst:
    phones = hmms.phones
    sources, arcs, finals, triphones = _add_context(
        graph.states, graph.arcs, graph.start, hmms.as_neighbour, phones.has_context
    )
    in_context = assemble(sources, arcs, finals, 0)
    states = phones.states[triphones[:, 1]]
    used = np.arange(phones.states.max() + 1) < states[:, None]
    row, state = np.nonzero(used)
    ids = np.zeros(used.shape, np.int32)
    ids[used] = hmms.entry_ids(np.column_stack([state, triphones[row]]))
    loopless = compose(in_context, LexiconFst(np.arange(len(ids) + 1), ids, np.zeros(len(ids), np.float32)))
    del sources, arcs, in_context
    sources, arcs, finals = _add_self_loops(loopless.states, loopless.arcs, hmms.cost)
    return assemble(sources, arcs, finals, 0)


@kernel
def _grown(array: NDArray[Any], size: int) -> NDArray[Any]:
    larger = np.empty(2 * size, array.dtype)
    for i in range(len(array)):
        larger[i] = array[i]
    return larger


@kernel
def _add_context(
    states: Records, arcs: Records, start: int, as_neighbour: Ints, has_context: Flags
) -> tuple[Ints, Records, Floats, Ints]:
    """Delay each phone until its right neighbour is known. The new labels are rows of (left, phone, right).

    A new state is an old one with the phone that waits, and that phone's left neighbour. State 1 is the end.
    """
    size = len(as_neighbour)
    nodes = [(start, 1, 0), (0, 0, 0)]
    triphones = [(0, 0, 0)]
    finals = [np.inf, 0.0]
    node_of = {0: 1}
    label_of = {-1: 0}
    sources = np.empty(len(arcs), np.int32)
    out = np.empty_like(arcs)
    made = 0
    n = -1
    while n + 1 < len(nodes):
        n += 2 if n == 0 else 1
        old, left, phone = nodes[n]
        first = int(states[old]["first"])
        count = int(states[old]["count"])
        final = states[old]["final"]
        if made + count >= len(out):
            sources = _grown(sources, made + count + 1)
            out = _grown(out, made + count + 1)
        # A phone that has no context need not wait. All such phones then lead to one and the same state.
        alone = phone > 0 and not has_context[phone]
        for a in range(first + count * alone, first + count + (alone or final < np.inf)):
            if alone:
                following = 1
                olabel = 0
                weight = 0.0
                node = (old, int(as_neighbour[phone]), 0)
            elif a == first + count:
                following = 1
                olabel = 0
                weight = final
                node = nodes[1]
            else:
                following = int(arcs[a]["ilabel"])
                olabel = arcs[a]["olabel"]
                weight = arcs[a]["weight"]
                before = (int(as_neighbour[phone]) if phone else left) if has_context[following] else 1
                node = (int(arcs[a]["next"]), before if following else left, following or phone)
            target = node_of.setdefault((node[0] * size + node[1]) * size + node[2], len(nodes))
            if target == len(nodes):
                nodes.append(node)
                finals.append(np.inf)
            label = 0
            if phone and following:
                right = int(as_neighbour[following]) if has_context[phone] else 1
                label = label_of.setdefault((left * size + phone) * size + right, len(triphones))
                if label == len(triphones):
                    triphones.append((left, phone, right))
            sources[made] = n
            put_arc(out, made, label, olabel, weight, target)
            made += 1
    return sources[:made], out[:made], np.array(finals), np.array(triphones)


@kernel
def _add_self_loops(states: Records, arcs: Records, costs: Floats) -> tuple[Ints, Records, Floats]:
    """Give each state one copy per id that enters it, and that copy the id's self-loop.

    Copies are numbered depth first, so the states that a path passes through lie close in memory.
    """
    most = len(arcs) + 1
    origin = np.zeros(most, np.int32)
    entry = np.zeros(most, np.int32)
    older = np.full(most, -1, np.int32)
    newest = np.full(len(states), -1, np.int32)  # A state's copies form a list, through `older`.
    sources = np.empty(2 * most, np.int32)
    out = np.empty(2 * most, arcs.dtype)
    pending = [0]
    copies = 1
    made = 0
    while pending:
        n = pending.pop()
        first = int(states[origin[n]]["first"])
        count = int(states[origin[n]]["count"])
        if made + count >= len(out):
            sources = _grown(sources, made + count + 1)
            out = _grown(out, made + count + 1)
        if entry[n]:
            sources[made] = n
            put_arc(out, made, entry[n] - 1, 0, costs[entry[n] - 1], n)
            made += 1
        for a in range(first, first + count):
            label = arcs[a]["ilabel"]
            old = arcs[a]["next"]
            target = newest[old]
            while target >= 0 and entry[target] != label:
                target = older[target]
            if target < 0:
                target = copies
                origin[copies] = old
                entry[copies] = label
                older[copies] = newest[old]
                newest[old] = copies
                pending.append(copies)
                copies += 1
            sources[made] = n
            put_arc(out, made, label, arcs[a]["olabel"], arcs[a]["weight"] + costs[label], target)
            made += 1
    finals = np.empty(copies, np.float32)
    for n in range(copies):
        finals[n] = states[origin[n]]["final"]
    return sources[:made], out[:made], finals
