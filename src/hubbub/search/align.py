"""Forced alignment of transcripts."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial

import numpy as np

from hubbub.acoustic.gmm import Gmm
from hubbub.acoustic.hmm import Hmms
from hubbub.arrays import Floats, Ints
from hubbub.frontend.features import Features, batches
from hubbub.kaldi.fst import Fst
from hubbub.search.substitute import Spellings
from hubbub.search.trellis import Beams
from hubbub.search.viterbi import BestPath, Observations, Search
from hubbub.search.words import compile_graph, transcripts_graph
from hubbub.workers import Workers

BEAMS = (8.0, 40.0, 200.0)
"""An utterance that does not reach its last word is tried again with the next."""

CAREFUL_BEAMS = (25.0, 200.0)
"""For an alignment that is a result in itself."""

type Find = Callable[[Observations, float], BestPath | None]
"""Aligns one utterance, given the cost of switching views."""


class Aligner:
    """Aligns a set of utterances, again and again as the mixtures and transforms improve."""

    def __init__(
        self,
        transcripts: Sequence[Sequence[int]],
        bounds: Ints,
        spellings: Spellings,
        hmms: Hmms,
        workers: Workers,
        beams: Sequence[float] = BEAMS,
    ) -> None:
        self._transcripts, self._bounds, self._spellings = transcripts, bounds, spellings
        self._hmms, self._workers, self._beams = hmms, workers, beams

    @cached_property
    def _batches(self) -> list[tuple[range, Fst]]:
        def compile_batch(batch: range) -> tuple[range, Fst]:
            words = transcripts_graph(self._transcripts[batch.start : batch.stop])
            return batch, compile_graph(words, self._spellings, self._hmms)

        return list(self._workers.map(compile_batch, batches(self._bounds, 100_000)))

    def __call__(self, features: Features, gmm: Gmm) -> Ints:
        """[frames]: transition ids, or zeros for an utterance that does not align."""
        return self.paths(features, gmm, lambda find, frames: find(Observations.plain(frames), 0.0))[0]

    def paths(
        self,
        features: Features,
        gmm: Gmm,
        follow: Callable[[Find, Floats], BestPath | None],
        *,
        switch_within_phones: bool = True,
    ) -> tuple[Ints, Ints]:
        """The alignment and each frame's view, where `follow` says how to hear an utterance's frames."""
        alignment, views = np.zeros(len(features.frames), np.int32), np.zeros(len(features.frames), np.int8)

        def align_batch(batch: tuple[range, Fst]) -> None:
            utterances, graph = batch
            search = Search(graph, self._hmms, gmm, switch_within_phones=switch_within_phones)
            entries = graph.arcs[: graph.states["epsilons"][graph.start]]
            for _, number, _, start in entries[entries["olabel"] > 0].tolist():
                span = features.span(utterances[number - 1])
                if path := follow(partial(_align, search, start, self._beams), features.frames[span]):
                    alignment[span], views[span] = path.alignment, path.views

        self._workers.each(align_batch, self._batches)
        return alignment, views


def _align(
    search: Search, start: int, beams: Sequence[float], heard: Observations, switch_cost: float
) -> BestPath | None:
    for beam in beams:
        path = search.best_path(heard, Beams(beam, max_active=3000, switch_cost=switch_cost), start)
        if path and path.complete:
            return path
    return None
