"""The inner loops of the Viterbi beam search.

A *token* is a graph state reached at some frame in some view (see `Observations`), with the cost of the
best path to it. A *link* is one step between two tokens. Both are only ever appended, so a link comes
after every link into its source, and one backward sweep finds those worth keeping.

Whether a path survives is a coin toss to the processor, so the loops count with comparisons
(`n += kept`) where they could branch.
"""

from typing import NamedTuple

import numpy as np

from hubbub.acoustic.gmm import PackedGmm
from hubbub.acoustic.lanes import WIDTH
from hubbub.acoustic.scorer import score_tile
from hubbub.arrays import Flags, Floats, Ints, Records, Scalar
from hubbub.jit import inner_kernel, kernel, prefetch

TOKEN = np.dtype([("cost", "<f8"), ("state", "<u4"), ("view", "<u4")], align=True)
LINK = np.dtype([("source", "<u4"), ("target", "<u4"), ("arc", "<u4"), ("step", "<f4")], align=True)
PROGRESS = np.dtype(
    [
        ("frame", "<i8"),
        ("active", "<i8"),
        ("tokens", "<i8"),
        ("links", "<i8"),
        ("best", "<f8"),
        ("beam", "<f8"),
    ],
    align=True,
)
"""The next frame, the latest frame's first token, the numbers of tokens and links, and that frame's
lowest cost and narrowed beam."""
OFFER = np.dtype([("cost", "<f4"), ("view", "<u4")], align=True)
"""What a link lacks while it is only on offer. The cost counts from the best token of the frame before,
and includes the look-ahead."""
WIDEST = 4.0
"""How many times wider than its setting a beam may grow, to keep `min_active` tokens."""
_BINS = 128
_COMING = 2  # Frames to the one that the look-ahead scores, if the tile at hand holds it.
_AHEAD = 8  # How many tokens ahead to fetch from memory. A large graph does not fit the cache.


class SearchGraph(NamedTuple):
    states: Records
    arcs: Records
    pdf: Ints
    """Per transition id."""
    may_switch: Flags
    """Per transition id: whether the view may change on a frame that has it."""
    gmm: PackedGmm


class Beams(NamedTuple):
    beam: float
    """A path that costs this much more than the frame's best is dropped."""
    max_active: int = 2**31
    """The beam narrows so that about this many tokens at most go on."""
    lattice_beam: float = 0.0
    """Paths within this of the best are kept for the lattice."""
    acoustic_scale: float = 0.1
    switch_cost: float = 0.0
    """The log-likelihood that a change of view costs."""
    min_active: int = 0
    """The beam widens so that about this many tokens go on. A small grammar loses the right path without."""
    look_ahead: float = 0.0
    """Pruning also counts how well a path's state fits a coming frame, with this weight."""


class Trellis(NamedTuple):
    """One search's memory, which the next utterance reuses."""

    tokens: Records
    links: Records
    offers: Records
    progress: Records
    token_at: Ints
    """[states × views]: the latest token there. It is checked before use, so it never needs clearing."""
    tiles: Floats
    """[pdfs × views, WIDTH]: log-likelihoods."""
    tile_block: Ints
    """[pdfs × views]: the block of frames that each tile holds."""
    workspace: Floats
    scratch: Ints


@inner_kernel
def _relax(
    trellis: Trellis, views: int, first: int, tokens: int, link: int, view: int, lattice_beam: float
) -> tuple[int, bool]:
    """Lead a link, whose target is still a state, to that state's token in the frame that starts at `first`.

    Returns the new number of tokens, and whether the link is worth keeping.
    """
    record = trellis.links[np.uint64(link)]
    spare = np.uint64(tokens)
    state = record["target"]
    cost = trellis.tokens[record["source"]]["cost"] + record["step"]
    new = trellis.tokens[spare]
    new["cost"] = np.inf
    new["state"] = state
    new["view"] = view
    place = np.uint64(state * views + view)
    target = np.uint64(trellis.token_at[place])
    target = target if target - np.uint64(first) < spare - np.uint64(first) else spare
    token = trellis.tokens[target]
    target = target if (token["state"] == state) & (token["view"] == view) else spare
    before = trellis.tokens[target]["cost"]
    trellis.tokens[target]["cost"] = min(before, cost)
    trellis.token_at[place] = record["target"] = target
    return tokens + (target == spare), cost < before + lattice_beam


@inner_kernel
def _fetch_ahead(graph: SearchGraph, trellis: Trellis, token: int, end: int) -> None:
    far = np.uint64(min(token + 2 * _AHEAD, end - 1))
    near = np.uint64(min(token + _AHEAD, end - 1))
    prefetch(graph.states, trellis.tokens[far]["state"])
    first = graph.states[trellis.tokens[near]["state"]]["first"]
    prefetch(graph.arcs, first)
    prefetch(graph.arcs, first + 3)


@inner_kernel
def _follow_epsilons(
    graph: SearchGraph, trellis: Trellis, views: int, first: int, tokens: int, links: int,
    cutoff: float, lattice_beam: float,
) -> tuple[int, int]:  # fmt: skip
    """Returns the new numbers of tokens and links, the latter -1 if memory ran out."""
    scanned = first
    redo = 0
    while redo or scanned < tokens:
        if redo:
            redo -= 1
            source = int(trellis.scratch[redo])
        else:
            source = scanned
            scanned += 1
            _fetch_ahead(graph, trellis, source, tokens)
        token = trellis.tokens[np.uint64(source)]
        state = graph.states[token["state"]]
        if links + state["epsilons"] >= len(trellis.links) or redo + state["epsilons"] >= len(
            trellis.scratch
        ):
            return tokens, -1
        for a in range(state["first"], state["first"] + state["epsilons"]):
            arc = graph.arcs[a]
            link = trellis.links[np.uint64(links)]
            if token["cost"] + arc["weight"] >= cutoff:
                break
            link["source"] = source
            link["target"] = arc["next"]
            link["arc"] = a
            link["step"] = arc["weight"]
            tokens, kept = _relax(trellis, views, first, tokens, links, token["view"], lattice_beam)
            links += kept
            # A token that was passed on already must be passed on again, after this link.
            trellis.scratch[redo] = link["target"]
            redo += kept & (link["target"] < scanned)
            prefetch(graph.states, arc["next"])
    return tokens, links


@inner_kernel
def _offer(
    graph: SearchGraph,
    trellis: Trellis,
    blocks: Floats,
    bonus: Floats,
    beams: Beams,
    base: float,
    reach: float,
) -> tuple[int, Scalar]:
    """Write a link, after those that are kept, for each arc that leaves the latest tokens and takes a frame.

    Returns their number, or -1 if memory ran out, and the lowest cost on offer.
    """
    now = trellis.progress[0]
    views = bonus.shape[1]
    frame = now["frame"]
    links = now["links"]
    block = frame // WIDTH
    lane = np.uint64(frame % WIDTH)
    scale = np.float32(beams.acoustic_scale)
    count = 0
    room = min(len(trellis.links) - links, len(trellis.offers))
    lowest = np.float32(np.inf)
    toll = np.float32(beams.acoustic_scale * beams.switch_cost)
    look_ahead = np.float32(beams.look_ahead)
    coming = np.uint64(min(frame + _COMING, len(bonus) - 1, block * WIDTH + WIDTH - 1) % WIDTH)
    for view in range(views):
        gain = np.float32(scale * bonus[frame, view])
        if gain == -np.inf:
            continue
        for source in range(now["active"], now["tokens"]):
            _fetch_ahead(graph, trellis, source, now["tokens"])
            token = trellis.tokens[np.uint64(source)]
            state = graph.states[token["state"]]
            switch = view != token["view"]
            if count + state["count"] >= room:
                return -1, lowest
            behind = np.float32(token["cost"] - base)
            extra = np.float32(switch * toll - gain)
            free = bonus[frame, token["view"]] > -np.inf  # A path whose view has closed must switch.
            if switch and free and behind + toll > now["beam"]:
                continue
            for a in range(state["first"] + state["epsilons"], state["first"] + state["count"]):
                arc = graph.arcs[a]
                if switch and free and not graph.may_switch[np.uint32(arc["ilabel"])]:
                    continue
                pdf = graph.pdf[np.uint32(arc["ilabel"])]
                tile = np.uint64(pdf * views + view)
                if trellis.tile_block[tile] != block:
                    trellis.tile_block[tile] = block
                    score_tile(graph.gmm, pdf, blocks[view, block], trellis.workspace, trellis.tiles, tile)
                step = arc["weight"] + extra - scale * trellis.tiles[tile, lane]
                link = trellis.links[np.uint64(links + count)]
                offer = trellis.offers[np.uint64(count)]
                link["source"] = source
                link["target"] = arc["next"]
                link["arc"] = a
                link["step"] = step
                outlook = behind + step - look_ahead * (gain + scale * trellis.tiles[tile, coming])
                offer["cost"] = outlook
                offer["view"] = view
                lowest = min(lowest, outlook)
                count += outlook < lowest + np.float32(reach)
    return count, lowest


@inner_kernel
def _adaptive_beam(trellis: Trellis, count: int, lowest: float, beams: Beams, reach: float) -> float:
    """The beam that holds between `min_active` and `max_active` of the offers, which lie within `reach`."""
    if count <= beams.min_active or (count <= beams.max_active and reach <= beams.beam):
        return reach
    histogram = trellis.scratch
    per_cost = np.float32(_BINS / reach)
    for b in range(_BINS + 1):
        histogram[b] = 0
    for i in range(count):
        histogram[np.uint32(min((trellis.offers[i]["cost"] - lowest) * per_cost, np.float32(_BINS)))] += 1
    inside = 0
    for b in range(_BINS):
        inside += histogram[b]
        width = float((b + 1) / per_cost)
        if inside >= beams.max_active or (inside >= beams.min_active and width >= beams.beam):
            return width
    return reach


@inner_kernel
def begin(graph: SearchGraph, trellis: Trellis, views: int, start: int, beams: Beams) -> bool:
    """Place the first tokens, one per view. False if memory ran out."""
    for view in range(views):
        token = trellis.tokens[view]
        token["cost"] = 0.0
        token["state"] = start
        token["view"] = view
    for tile in range(len(trellis.tile_block)):
        trellis.tile_block[tile] = -1
    now = trellis.progress[0]
    now["frame"] = 0
    now["active"] = 0
    now["best"] = 0.0
    now["beam"] = beams.beam
    now["tokens"], now["links"] = _follow_epsilons(
        graph, trellis, views, 0, views, 0, np.inf, beams.lattice_beam
    )
    return bool(now["links"] >= 0)


@inner_kernel
def advance(graph: SearchGraph, trellis: Trellis, blocks: Floats, bonus: Floats, beams: Beams) -> bool:
    """Take in the remaining frames. False if memory ran out, with `progress` at the last whole frame.

    blocks: [views, blocks, dim, WIDTH]; bonus: [frames, views], added to the log-likelihoods.
    """
    views = bonus.shape[1]
    now = trellis.progress[0]
    offers = trellis.offers
    while now["frame"] < len(bonus) and now["active"] < now["tokens"]:
        reach = beams.beam
        if now["tokens"] - now["active"] < 2 * beams.min_active:
            reach = min(max(now["beam"], reach) + beams.beam / 2, WIDEST * beams.beam)
        count, lowest = _offer(graph, trellis, blocks, bonus, beams, now["best"], reach)
        if count < 0:
            return False
        beam = _adaptive_beam(trellis, count, lowest, beams, reach)
        cutoff = np.float32(lowest + beam)
        offered = trellis.links[now["links"] :]
        taken = 0
        for i in range(count):
            offered[np.uint64(taken)] = offered[i]
            offers[np.uint64(taken)] = offers[i]
            taken += offers[i]["cost"] <= cutoff
        first = now["tokens"]
        tokens = now["tokens"]
        links = now["links"]
        for i in range(taken):
            later = offered[np.uint64(min(i + 2 * _AHEAD, taken - 1))]["target"]
            prefetch(trellis.token_at, later * views)
            prefetch(graph.states, later)
            trellis.links[np.uint64(links)] = offered[i]
            tokens, kept = _relax(trellis, views, first, tokens, links, offers[i]["view"], beams.lattice_beam)
            links += kept
        best = np.inf
        for i in range(first, tokens):
            best = min(best, trellis.tokens[np.uint64(i)]["cost"])
        tokens, links = _follow_epsilons(
            graph, trellis, views, first, tokens, links, best + beam, beams.lattice_beam
        )
        if links < 0:
            return False
        now["active"] = first
        now["tokens"] = tokens
        now["links"] = links
        now["frame"] += 1
        now["best"] = best
        now["beam"] = beam
    return True


@kernel
def prune(trellis: Trellis, views: int, handicaps: Floats, lattice_beam: float) -> None:
    """Keep what lies on a path within `lattice_beam` of the best, and renumber it.

    handicaps: for each token of the latest frame, how far behind it counts as being. These tokens all stay.
    """
    now = trellis.progress[0]
    tokens = trellis.tokens
    links = trellis.links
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
    renumbered = np.empty(now["tokens"], np.uint32)
    count = 0
    for i in range(now["tokens"]):
        if slack[i] <= lattice_beam or i < views or i >= now["active"]:
            renumbered[i] = count
            tokens[count] = tokens[i]
            count += 1
    for i in range(now["links"] - kept):
        links[i] = links[kept + i]
        links[i]["source"] = renumbered[links[i]["source"]]
        links[i]["target"] = renumbered[links[i]["target"]]
    now["active"] = count - len(handicaps)
    now["tokens"] = count
    now["links"] -= kept


@kernel
def trace_back(trellis: Trellis, last: int) -> Ints:
    """The links of the best path to token `last`, in order."""
    tokens = trellis.tokens
    links = trellis.links
    path = np.empty(trellis.progress[0]["links"], np.int64)
    count = 0
    for i in range(len(path) - 1, -1, -1):
        link = links[np.uint64(i)]
        if (
            link["target"] == last
            and tokens[link["source"]]["cost"] + link["step"] <= tokens[last]["cost"] + 1e-6
        ):
            path[count] = i
            last = link["source"]
            count += 1
    return path[:count][::-1].copy()
