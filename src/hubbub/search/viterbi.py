"""One beam search for alignment and for decoding: the graph makes the difference."""

import copy
import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hubbub.acoustic.gmm import Gmm
from hubbub.acoustic.hmm import Hmms
from hubbub.acoustic.lanes import WIDTH
from hubbub.acoustic.scorer import blocks_of, room_for
from hubbub.arrays import Floats, Ints
from hubbub.kaldi.fst import Fst
from hubbub.kaldi.lattice import RawLattice
from hubbub.search import trellis as loops
from hubbub.search.trellis import LINK, OFFER, PROGRESS, TOKEN, Beams, Network, Trellis

_FIRST_CAPACITY = 1 << 20
"""Links. Memory is swept when they run out, and doubled if that frees less than half."""


MOST_LINKS = 40
"""For each frame and view. A denser lattice gets a narrower beam, as it would take long to determinise."""


class Observations(NamedTuple):
    """An utterance in one or more *views*, among which a path may switch as it goes."""

    frames: Floats
    """[views, frames, dim]"""
    bonus: Floats
    """[frames, views]: added to the log-likelihoods. Minus infinity closes a view for that frame."""

    @classmethod
    def plain(cls, frames: Floats) -> "Observations":
        return cls(frames[None], np.zeros((len(frames), 1), np.float32))

    def along(self, views: Ints | int) -> "Observations":
        """With only the given view of each frame left open. A negative one leaves them all open."""
        given = np.asarray(views)[..., None]
        closed = (given >= 0) & (given != np.arange(self.bonus.shape[1]))
        return self._replace(bonus=np.where(closed, np.float32(-np.inf), self.bonus))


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
    """Searches one graph with one model. Threads may share it."""

    def __init__(self, graph: Fst, hmms: Hmms, gmm: Gmm, *, switch_within_phones: bool = True) -> None:
        may_switch = hmms.opens_phone | switch_within_phones
        self._network = Network(graph.states, graph.arcs, hmms.pdf, may_switch, gmm.packed)
        self._start = graph.start
        self._own = threading.local()

    def with_mixtures(self, gmm: Gmm) -> "Search":
        """The same search and memory, with other Gaussians in the same numbers."""
        other = copy.copy(self)
        other._network = self._network._replace(gmm=gmm.packed)
        return other

    def follow(self, growing: Iterable[Observations], beams: Beams) -> Iterator[BestPath | None]:
        """The best path so far, as an utterance arrives. Each item holds the last, and whole blocks more."""
        trellis, beams = None, beams._replace(lattice_beam=0.0)
        for heard in growing:
            trellis = self._advance(
                trellis or self._begin(heard.bonus.shape[1], beams, self._start), heard, beams
            )
            yield trellis and self._best_path(trellis, ended=False)
            if not trellis:
                return

    def best_path(self, heard: Observations, beams: Beams, start: int | None = None) -> BestPath | None:
        """None if no path spans all the frames."""
        trellis = self._run(heard, beams._replace(lattice_beam=0.0), self._start if start is None else start)
        return trellis and self._best_path(trellis)

    def lattice(self, heard: Observations, beams: Beams) -> tuple[BestPath, RawLattice] | None:
        """The best path, and all within the lattice beam of it."""
        views = heard.bonus.shape[1]
        if not (trellis := self._run(heard, beams, self._start)):
            return None
        totals, endings, _ = self._endings(trellis)
        now, beam = trellis.progress[0], beams.lattice_beam
        loops.prune(trellis, views, totals - totals.min(), beam)
        while now["links"] > MOST_LINKS * max(heard.bonus.size, 100) and beam > 1:
            beam *= 0.9
            loops.prune(trellis, views, totals - totals.min(), beam)
        links = trellis.links[: now["links"]]
        arcs = self._network.arcs[links["arc"]]
        finals = np.full(now["tokens"], np.inf)
        finals[now["active"] :] = np.where(totals - totals.min() <= beam, endings, np.inf)
        # The first tokens, one per view, are all the lattice's start.
        sources = np.where(links["source"] < views, 0, links["source"])
        arcs["next"] = links["target"]
        return self._best_path(trellis), RawLattice(sources, arcs, links["step"] - arcs["weight"], finals)

    def _run(self, heard: Observations, beams: Beams, start: int) -> Trellis | None:
        return self._advance(self._begin(heard.bonus.shape[1], beams, start), heard, beams)

    def _begin(self, views: int, beams: Beams, start: int) -> Trellis:
        trellis: Trellis | None = getattr(self._own, "trellis", None)
        if not trellis or len(trellis.token_at) != views * len(self._network.states):
            trellis = self._allocate(views)
        while not loops.begin(self._network, trellis, views, start, beams):
            trellis = _doubled(trellis)
        return trellis

    def _advance(self, trellis: Trellis, heard: Observations, beams: Beams) -> Trellis | None:
        views, blocks = heard.bonus.shape[1], blocks_of(heard.frames)
        while not loops.advance(self._network, trellis, blocks, heard.bonus, beams):
            now = trellis.progress[0]
            before = now["links"]
            loops.prune(trellis, views, np.zeros(now["tokens"] - now["active"]), beams.lattice_beam)
            if 2 * (before - now["links"]) < len(trellis.links):
                trellis = _doubled(trellis)
        self._own.trellis, now = trellis, trellis.progress[0]
        return trellis if now["active"] < now["tokens"] else None

    def _allocate(self, views: int) -> Trellis:
        tiles = views * (len(self._network.gmm.bounds) - 1)
        return Trellis(
            tokens=np.zeros(_FIRST_CAPACITY + views + 1, TOKEN),
            links=np.empty(_FIRST_CAPACITY, LINK),
            offers=np.empty(_FIRST_CAPACITY, OFFER),
            progress=np.zeros(1, PROGRESS),
            token_at=np.zeros(views * len(self._network.states), np.uint32),
            tiles=np.empty((tiles, WIDTH), np.float32),
            tile_block=np.empty(tiles, np.int32),
            room=room_for(self._network.gmm),
            scratch=np.empty(_FIRST_CAPACITY // 16, np.uint32),
        )

    def _endings(self, trellis: Trellis, *, ended: bool = True) -> tuple[Floats, Floats, bool]:
        """The last tokens' total and final costs. If none is in a final state, all may end."""
        now = trellis.progress[0]
        last = trellis.tokens[now["active"] : now["tokens"]]
        finals = self._network.states["final"][last["state"]]
        complete = ended and bool(np.isfinite(finals).any())
        finals = finals if complete else np.zeros_like(finals)
        return last["cost"] + finals, finals, complete

    def _best_path(self, trellis: Trellis, *, ended: bool = True) -> BestPath:
        totals, _, complete = self._endings(trellis, ended=ended)
        links = trellis.links[loops.trace_back(trellis, trellis.progress[0]["active"] + totals.argmin())]
        arcs = self._network.arcs[links["arc"]]
        emitting, words = arcs["ilabel"] > 0, arcs["olabel"]
        views = trellis.tokens["view"][links["target"][emitting]].astype(np.int32)
        return BestPath(arcs["ilabel"][emitting], views, words[words > 0], float(totals.min()), complete)


def _doubled(trellis: Trellis) -> Trellis:
    growing = ("tokens", "links", "offers", "scratch")
    return trellis._replace(**{name: np.tile(getattr(trellis, name), 2) for name in growing})
