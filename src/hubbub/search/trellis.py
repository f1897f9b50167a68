"""The inner loops of the Viterbi beam search.

A *token* is a graph state reached at some frame in some view (see `Observations`), with the cost of the
best path to it. A *link* is one step between two tokens. Both are only ever appended, so a link comes
after every link into its source, and one backward sweep finds those worth keeping.
"""

from typing import NamedTuple

import numpy as np

from hubbub.acoustic.gmm import Packed
from hubbub.acoustic.lanes import WIDTH
from hubbub.acoustic.scorer import score_tile
from hubbub.arrays import Flags, Floats, Ints, Records
from hubbub.jit import inner_kernel, kernel

TOKEN = np.dtype([("cost", "<f8"), ("state", "<u4"), ("view", "<u4")], align=True)
LINK = np.dtype([("source", "<u4"), ("target", "<u4"), ("arc", "<u4"), ("step", "<f4")], align=True)
PROGRESS = np.dtype([("frame", "<i8"), ("active", "<i8"), ("tokens", "<i8"), ("links", "<i8")], align=True)
"""The next frame, the first token of the latest frame, and the numbers of tokens and links."""
_BINS = 64


class Network(NamedTuple):
    states: Records
    arcs: Records
    pdf: Ints
    """Per transition id."""
    may_switch: Flags
    """Per transition id: whether the view may change on a frame that has it."""
    gmm: Packed


class Beams(NamedTuple):
    beam: float
    """A path that costs this much more than the frame's best is dropped."""
    max_active: int = 2**31
    """The beam narrows so that about this many tokens at most go on."""
    lattice_beam: float = 0.0
    """Paths within this of the best are kept for the lattice."""
    acoustic_scale: float = 0.1
    switch_cost: float = 0.0
    """The cost of changing the view."""


class Trellis(NamedTuple):
    """One search's memory, which the next utterance reuses."""

    tokens: Records
    links: Records
    progress: Records
    token_at: Ints
    """[states × views]: the latest token there. It is checked before use, so it never needs clearing."""
    tiles: Floats
    """[pdfs × views, WIDTH]: log-likelihoods."""
    tile_block: Ints
    """[pdfs × views]: the block of frames that each tile holds."""
    room: Floats
    scratch: Ints


@inner_kernel
def _relax(
    trellis: Trellis, views: int, first: int, tokens: int, links: int, source: int, arc: int,
    state: int, view: int, cost: float, step: float, lattice_beam: float,
) -> tuple[int, int]:  # fmt: skip
    """Offer a path of `cost` to a token of the frame that starts at `first`. Returns the new counts."""
    place = np.uint64(state * views + view)
    target = trellis.token_at[place]
    token = trellis.tokens[target]
    if not (first <= target < tokens and token["state"] == state and token["view"] == view):
        trellis.token_at[place] = target = np.uint32(tokens)
        token = trellis.tokens[target]
        token["cost"], token["state"], token["view"] = cost, state, view
        tokens += 1
    elif cost >= token["cost"] + lattice_beam:
        return tokens, links
    token["cost"] = min(token["cost"], cost)
    link = trellis.links[np.uint64(links)]
    link["source"], link["target"], link["arc"], link["step"] = source, target, arc, step
    return tokens, links + 1


@inner_kernel
def _follow_epsilons(
    network: Network, trellis: Trellis, views: int, first: int, tokens: int, links: int,
    cutoff: float, lattice_beam: float,
) -> tuple[int, int]:  # fmt: skip
    """Returns the new counts, or -1 links if memory ran out."""
    scanned, redo = first, 0
    while redo or scanned < tokens:
        if redo:
            redo -= 1
            source = np.int64(trellis.scratch[redo])
        else:
            source, scanned = scanned, scanned + 1
        token = trellis.tokens[np.uint64(source)]
        state = network.states[token["state"]]
        if links + state["epsilons"] >= len(trellis.links) or redo + state["epsilons"] >= len(
            trellis.scratch
        ):
            return tokens, -1
        for a in range(state["first"], state["first"] + state["epsilons"]):
            arc, before = network.arcs[a], links
            cost = token["cost"] + arc["weight"]
            if cost < cutoff:
                tokens, links = _relax(
                    trellis, views, first, tokens, links, source, a,
                    arc["next"], token["view"], cost, arc["weight"], lattice_beam,
                )  # fmt: skip
                if links > before and trellis.links[before]["target"] < scanned:
                    trellis.scratch[redo] = trellis.links[before]["target"]
                    redo += network.states[arc["next"]]["epsilons"] > 0
    return tokens, links


@inner_kernel
def _narrow(trellis: Trellis, first: int, end: int, beams: Beams) -> tuple[int, float]:
    """The best token, and the beam around it that holds about `max_active` tokens at most."""
    best, lowest = first, np.inf
    for i in range(first, end):
        if trellis.tokens[np.uint64(i)]["cost"] < lowest:
            best, lowest = i, trellis.tokens[np.uint64(i)]["cost"]
    if end - first <= beams.max_active:
        return best, beams.beam
    histogram, per_cost = trellis.scratch, _BINS / beams.beam
    for b in range(_BINS + 1):
        histogram[b] = 0
    for i in range(first, end):
        histogram[np.uint64(min((trellis.tokens[np.uint64(i)]["cost"] - lowest) * per_cost, _BINS))] += 1
    inside = 0
    for b in range(_BINS):
        inside += histogram[b]
        if inside >= beams.max_active:
            return best, (b + 1) / per_cost
    return best, beams.beam


@inner_kernel
def begin(network: Network, trellis: Trellis, views: int, start: int, beams: Beams) -> bool:
    """Place the first tokens, one per view. False if memory ran out."""
    for view in range(views):
        token = trellis.tokens[view]
        token["cost"], token["state"], token["view"] = 0.0, start, view
    for tile in range(len(trellis.tile_block)):
        trellis.tile_block[tile] = -1
    now = trellis.progress[0]
    now["frame"], now["active"] = 0, 0
    now["tokens"], now["links"] = _follow_epsilons(
        network, trellis, views, 0, views, 0, np.inf, beams.lattice_beam
    )
    return bool(now["links"] >= 0)


@inner_kernel
def advance(network: Network, trellis: Trellis, blocks: Floats, bonus: Floats, beams: Beams) -> bool:
    """Take in the remaining frames. False if memory ran out, with `progress` at the last whole frame.

    blocks: [views, blocks, dim, WIDTH]; bonus: [frames, views], added to the log-likelihoods.
    """
    views, now = bonus.shape[1], trellis.progress[0]
    for frame in range(now["frame"], len(bonus)):
        active, first, links = now["active"], now["tokens"], now["links"]
        if active == first:
            break
        block, lane = frame // WIDTH, np.uint64(frame % WIDTH)
        best, beam = _narrow(trellis, active, first, beams)
        limit, cutoff, tokens = trellis.tokens[best]["cost"] + beam, np.inf, first
        for turn in range(active, first):
            # The best token goes first, so that the cutoff is tight from the start.
            source = best if turn == active else active if turn == best else turn
            token = trellis.tokens[np.uint64(source)]
            if token["cost"] > limit:
                continue
            state = network.states[token["state"]]
            if links + state["count"] * views >= len(trellis.links):
                return False
            for view in range(views):
                gain, switch = bonus[frame, view], view != token["view"]
                if gain == -np.inf:
                    continue
                for a in range(state["first"] + state["epsilons"], state["first"] + state["count"]):
                    arc = network.arcs[a]
                    if switch and not network.may_switch[np.uint32(arc["ilabel"])]:
                        continue
                    pdf = network.pdf[np.uint32(arc["ilabel"])]
                    tile = np.uint64(pdf * views + view)
                    if trellis.tile_block[tile] != block:
                        trellis.tile_block[tile] = block
                        score_tile(network.gmm, pdf, blocks[view, block], trellis.room, trellis.tiles, tile)
                    acoustic = beams.acoustic_scale * (trellis.tiles[tile, lane] + gain)
                    step = np.float32(arc["weight"] - acoustic + switch * beams.switch_cost)
                    cost = token["cost"] + step
                    if cost < cutoff:
                        cutoff = min(cutoff, cost + beam + 0.5)
                        tokens, links = _relax(
                            trellis, views, first, tokens, links, source, a,
                            arc["next"], view, cost, step, beams.lattice_beam,
                        )  # fmt: skip
        tokens, links = _follow_epsilons(
            network, trellis, views, first, tokens, links, cutoff, beams.lattice_beam
        )
        if links < 0:
            return False
        now["frame"], now["active"], now["tokens"], now["links"] = frame + 1, first, tokens, links
    return True


@kernel
def prune(trellis: Trellis, views: int, handicaps: Floats, lattice_beam: float) -> None:
    """Keep what lies on a path within `lattice_beam` of the best, and renumber it.

    handicaps: for each token of the latest frame, how far behind it counts as being. These tokens all stay.
    """
    now, tokens, links = trellis.progress[0], trellis.tokens, trellis.links
    slack = np.full(now["tokens"], np.inf, np.float32)
    for i in range(len(handicaps)):
        slack[now["active"] + i] = handicaps[i]
    kept = now["links"]
    for i in range(now["links"] - 1, -1, -1):
        link = links[np.uint64(i)]
        if slack[link["target"]] <= lattice_beam:
            detour = tokens[link["source"]]["cost"] + link["step"] - tokens[link["target"]]["cost"]
            behind = np.float32(slack[link["target"]] + (detour if detour > 1e-6 else 0.0))
            if behind <= lattice_beam:
                slack[link["source"]] = min(slack[link["source"]], behind)
                kept -= 1
                links[kept] = link
    renumbered, count = np.empty(now["tokens"], np.uint32), 0
    for i in range(now["tokens"]):
        if slack[i] <= lattice_beam or i < views or i >= now["active"]:
            renumbered[i], tokens[count] = count, tokens[i]
            count += 1
    for i in range(now["links"] - kept):
        links[i] = links[kept + i]
        links[i]["source"], links[i]["target"] = (
            renumbered[links[i]["source"]],
            renumbered[links[i]["target"]],
        )
    now["active"], now["tokens"], now["links"] = count - len(handicaps), count, now["links"] - kept


@kernel
def trace_back(trellis: Trellis, last: int) -> Ints:
    """The links of the best path to token `last`, in order."""
    tokens, links = trellis.tokens, trellis.links
    path, count = np.empty(trellis.progress[0]["links"], np.int64), 0
    for i in range(len(path) - 1, -1, -1):
        link = links[np.uint64(i)]
        if (
            link["target"] == last
            and tokens[link["source"]]["cost"] + link["step"] <= tokens[last]["cost"] + 1e-6
        ):
            path[count], last = i, link["source"]
            count += 1
    return path[:count][::-1].copy()
