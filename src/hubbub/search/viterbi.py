"""One beam search for alignment and for decoding: the graph makes the difference."""

import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hubbub.acoustic.gmm import Gmm
from hubbub.acoustic.hmm import Hmms
from hubbub.acoustic.lanes import WIDTH
from hubbub.acoustic.scorer import blocks_of, workspace_for
from hubbub.arrays import Floats, Ints
from hubbub.kaldi.fst import Fst
from hubbub.kaldi.lattice import RawLattice
from hubbub.search import trellis as loops
from hubbub.search.trellis import LINK, OFFER, PROGRESS, TOKEN, Beams, SearchGraph, Trellis

_FIRST_CAPACITY = 1 << 20
"""Links. Memory is swept when they run out, and doubled if that frees less than half."""


_SPARE_TOKENS = 32
"""Each view starts with a token that no link leads to."""
_per_thread = threading.local()
"""A thread's searches reuse one trellis."""
MOST_LINKS = 40
"""For each frame and view. A denser lattice gets a narrower beam, as it would take long to determinise."""


class Observations(NamedTuple):
    """An utterance in one or more *views*, among which a path may switch as it goes."""

    frames: Floats
    """[views, frames, dim]"""
    bonus: Floats
    """[frames, views]: added to the log-likelihoods. Minus infinity closes a view for that frame."""

    switch_cost: float = 0.0
    """The log-likelihood that a change of view costs."""
    switching: str = "frame"
    """Where the view may change: at any `frame`, at the start of a `phone`, or not within the `utterance`."""

    @classmethod
    def plain(cls, frames: Floats) -> "Observations":
        return cls(frames[None], np.zeros((len(frames), 1), np.float32))

    def along(self, views: Ints | int) -> "Observations":
        """With only the given view of each frame left open. A negative one leaves them all open."""
        given = np.asarray(views)[..., None]
        closed = (given >= 0) & (given != np.arange(self.bonus.shape[1]))
        switching = "frame" if self.switching == "utterance" else self.switching
        return self._replace(bonus=np.where(closed, np.float32(-np.inf), self.bonus), switching=switching)

    def part(self, frames: slice) -> "Observations":
        return self._replace(frames=self.frames[:, frames], bonus=self.bonus[frames])


@dataclass(frozen=True)
class BestPath:
    alignment: Ints
    """[frames]: transition ids."""
    views: Ints
    """[frames]"""
    words: Ints
    cost: float
    complete: bool
    """Whether it ends in a final state."""


class Search:
    """Searches one graph. Threads may share it."""

    def __init__(self, graph: Fst, hmms: Hmms) -> None:
        self._graph = graph
        self._hmms = hmms
        self._any_frame = np.ones_like(hmms.opens_phone)

    def best_path(
        self, observations: Observations, gmm: Gmm, beams: Beams, start: int | None = None
    ) -> BestPath | None:
        """None if no path spans all the frames."""
        if observations.switching == "utterance":  # In one search, the beam would choose too early.
            steady = map(observations.along, range(len(observations.frames)))
            paths = (self.best_path(one_view, gmm, beams, start) for one_view in steady)
            return min(filter(None, paths), key=lambda path: path.cost, default=None)
        trellis = self._run(observations, gmm, beams._replace(lattice_beam=0.0), start)
        return trellis and self._best_path(trellis)

    def partial_paths(
        self, growing: Iterable[Observations], gmm: Gmm, beams: Beams
    ) -> Iterator[BestPath | None]:
        """The best path so far, as an utterance arrives. Each item holds the last, and whole blocks more."""
        trellis = None
        for observations in growing:
            graph = self._searched(observations, gmm)
            beams = beams._replace(lattice_beam=0.0, switch_cost=observations.switch_cost)
            trellis = trellis or _begin(graph, _allocate(), observations, self._graph.start, beams)
            trellis = _advance(graph, trellis, observations, beams)
            if not _is_alive(trellis):
                yield None
                return
            yield self._best_path(trellis, ended=False)

    def lattice(
        self, observations: Observations, gmm: Gmm, beams: Beams
    ) -> tuple[BestPath, RawLattice] | None:
        """The best path, and all within the lattice beam of it."""
        views = len(observations.frames)
        if not (trellis := self._run(observations, gmm, beams, None)):
            return None
        totals, endings, _ = self._endings(trellis)
        behind = totals - totals.min()
        now = trellis.progress[0]
        beam = beams.lattice_beam
        loops.prune(trellis, views, behind, beam)
        while now["links"] > MOST_LINKS * max(observations.bonus.size, 100) and beam > 1:
            beam *= 0.9
            loops.prune(trellis, views, behind, beam)
        links = trellis.links[: now["links"]]
        arcs = self._graph.arcs[links["arc"]]
        finals = np.full(now["tokens"], np.inf)
        finals[now["active"] :] = np.where(behind <= beam, endings, np.inf)
        # The first tokens, one per view, are all the lattice's start.
        sources = np.where(links["source"] < views, 0, links["source"])
        arcs["next"] = links["target"]
        return self._best_path(trellis), RawLattice(sources, arcs, links["step"] - arcs["weight"], finals)

    def _searched(self, observations: Observations, gmm: Gmm) -> SearchGraph:
        may_switch = self._hmms.opens_phone if observations.switching == "phone" else self._any_frame
        return SearchGraph(self._graph.states, self._graph.arcs, self._hmms.pdf, may_switch, gmm.packed)

    def _run(self, observations: Observations, gmm: Gmm, beams: Beams, start: int | None) -> Trellis | None:
        graph = self._searched(observations, gmm)
        beams = beams._replace(switch_cost=observations.switch_cost)
        memory = getattr(_per_thread, "trellis", None) or _allocate()
        trellis = _begin(graph, memory, observations, self._graph.start if start is None else start, beams)
        _per_thread.trellis = trellis = _advance(graph, trellis, observations, beams)
        return trellis if _is_alive(trellis) else None

    def _endings(self, trellis: Trellis, *, ended: bool = True) -> tuple[Floats, Floats, bool]:
        """The last tokens' total and final costs. If none is in a final state, all may end."""
        now = trellis.progress[0]
        last = trellis.tokens[now["active"] : now["tokens"]]
        finals = self._graph.states["final"][last["state"]]
        complete = ended and bool(np.isfinite(finals).any())
        finals = finals if complete else np.zeros_like(finals)
        return last["cost"] + finals, finals, complete

    def _best_path(self, trellis: Trellis, *, ended: bool = True) -> BestPath:
        totals, _, complete = self._endings(trellis, ended=ended)
        links = trellis.links[loops.trace_back(trellis, trellis.progress[0]["active"] + totals.argmin())]
        arcs = self._graph.arcs[links["arc"]]
        emitting = arcs["ilabel"] > 0
        words = arcs["olabel"]
        views = trellis.tokens["view"][links["target"][emitting]].astype(np.int32)
        return BestPath(arcs["ilabel"][emitting], views, words[words > 0], float(totals.min()), complete)


def _allocate() -> Trellis:
    """The parts that depend on the graph and the mixtures are left to `_begin`."""
    return Trellis(
        tokens=np.zeros(_FIRST_CAPACITY + _SPARE_TOKENS, TOKEN),
        links=np.empty(_FIRST_CAPACITY, LINK),
        offers=np.empty(_FIRST_CAPACITY, OFFER),
        progress=np.zeros(1, PROGRESS),
        token_at=np.zeros(0, np.uint32),
        tiles=np.empty((0, WIDTH), np.float32),
        tile_block=np.empty(0, np.int32),
        workspace=np.empty((0, WIDTH), np.float32),
        scratch=np.empty(_FIRST_CAPACITY // 16, np.uint32),
    )


def _begin(
    graph: SearchGraph, trellis: Trellis, observations: Observations, start: int, beams: Beams
) -> Trellis:
    views = len(observations.frames)
    tiles = views * (len(graph.gmm.bounds) - 1)
    if len(trellis.token_at) < views * len(graph.states):
        trellis = trellis._replace(token_at=np.zeros(views * len(graph.states), np.uint32))
    if len(trellis.tiles) < tiles:
        trellis = trellis._replace(tiles=np.empty((tiles, WIDTH), "f"), tile_block=np.empty(tiles, np.int32))
    trellis = trellis._replace(workspace=workspace_for(graph.gmm))
    while not loops.begin(graph, trellis, views, start, beams):
        trellis = _doubled(trellis)
    return trellis


def _advance(graph: SearchGraph, trellis: Trellis, observations: Observations, beams: Beams) -> Trellis:
    blocks = blocks_of(observations.frames)
    while not loops.advance(graph, trellis, blocks, observations.bonus, beams):
        now = trellis.progress[0]
        before = now["links"]
        loops.prune(trellis, len(blocks), np.zeros(now["tokens"] - now["active"]), beams.lattice_beam)
        if 2 * (before - now["links"]) < len(trellis.links):
            trellis = _doubled(trellis)
    return trellis


def _is_alive(trellis: Trellis) -> bool:
    return bool(trellis.progress[0]["active"] < trellis.progress[0]["tokens"])


def _doubled(trellis: Trellis) -> Trellis:
    growing = ("tokens", "links", "offers", "scratch")
    return trellis._replace(**{name: np.tile(getattr(trellis, name), 2) for name in growing})
