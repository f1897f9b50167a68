"""Forced alignment of transcripts."""

from collections.abc import Callable, Sequence

import numpy as np

from hubbub.acoustic.gmm import Gmm
from hubbub.acoustic.hmm import Hmms
from hubbub.arrays import Ints
from hubbub.frontend.features import Features, batches
from hubbub.search.compose import LexiconFst
from hubbub.search.graphs import compile_graph, transcripts_graph
from hubbub.search.trellis import Beams
from hubbub.search.viterbi import BestPath, Observations, Search
from hubbub.workers import Workers

BEAMS = (8.0, 40.0, 200.0)
"""An utterance that does not reach its last word is tried again with the next."""
CAREFUL_BEAMS = (25.0, 200.0)
"""For an alignment that is a result in itself."""
_BATCH_FRAMES = 100_000
"""The transcripts of about so much speech share one graph."""


class Aligner:
    """Aligns a set of utterances, again and again as the mixtures and transforms improve."""

    def __init__(
        self,
        transcripts: Sequence[Sequence[int]],
        bounds: Ints,
        lexicon_fst: LexiconFst,
        hmms: Hmms,
        workers: Workers,
        beams: Sequence[float] = BEAMS,
    ) -> None:
        """`bounds` says where each utterance's frames start."""
        self._bounds = bounds
        self._workers = workers
        self._beams = beams
        self._batches = batches(bounds, _BATCH_FRAMES)

        def compile_batch(batch: range) -> list[tuple[Search, int]]:
            graph = compile_graph(transcripts_graph(transcripts[batch.start : batch.stop]), lexicon_fst, hmms)
            search = Search(graph, hmms)
            entries = graph.arcs[: graph.states["epsilons"][graph.start]]
            starts = dict(entries[["olabel", "next"]].tolist())
            return [(search, starts[number + 1]) for number in range(len(batch))]

        self._starts = [start for batch in workers.map(compile_batch, self._batches) for start in batch]

    def best_path(self, utterance: int, observations: Observations, gmm: Gmm) -> BestPath | None:
        """None if the utterance does not align."""
        search, start = self._starts[utterance]
        for beam in self._beams if len(observations.bonus) else ():
            path = search.best_path(observations, gmm, Beams(beam, max_active=3000, min_active=30), start)
            if path and path.complete:
                return path
        return None

    def __call__(self, features: Features, gmm: Gmm) -> Ints:
        """[frames]: transition ids, or zeros for an utterance that does not align."""
        return self.align_all(lambda n: (Observations.plain(features[n]), gmm))[0]

    def align_all(self, observe: Callable[[int], tuple[Observations, Gmm]]) -> tuple[Ints, Ints]:
        """The alignment and each frame's view. `observe` gives an utterance and the mixtures for it."""
        alignment = np.zeros(self._bounds[-1], np.int32)
        views = np.zeros(self._bounds[-1], np.int8)

        def align_batch(batch: range) -> None:
            for n in batch:
                observations, gmm = observe(n)
                if path := self.best_path(n, observations, gmm):
                    span = slice(self._bounds[n], self._bounds[n + 1])
                    alignment[span] = path.alignment
                    views[span] = path.views

        self._workers.each(align_batch, self._batches)
        return alignment, views
