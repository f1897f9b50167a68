"""Forced alignment of transcripts."""

from collections.abc import Sequence

import numpy as np

from hubbub.acoustic.gmm import Gmm
from hubbub.acoustic.hmm import Hmms
from hubbub.arrays import Ints
from hubbub.frontend.features import Features
from hubbub.search.substitute import Spellings
from hubbub.search.trellis import Beams
from hubbub.search.viterbi import BestPath, Observations, Search
from hubbub.search.words import compile_graph, transcripts_graph
from hubbub.workers import Workers

BEAMS = (8.0, 40.0, 200.0)
"""An utterance that does not reach its last word is tried again with the next."""


class Transcripts:
    """The graphs of some utterances' transcripts, compiled together."""

    def __init__(self, transcripts: Sequence[Sequence[int]], spellings: Spellings, hmms: Hmms) -> None:
        self.graph = compile_graph(transcripts_graph(transcripts), spellings, hmms)
        entries = self.graph.arcs[: self.graph.states["epsilons"][0]]
        entries = entries[entries["olabel"] > 0]
        self.starts: list[int] = entries["next"][np.argsort(entries["olabel"])].tolist()

    def align(
        self, search: Search, utterance: int, heard: Observations, switch_cost: float = 0.0
    ) -> BestPath | None:
        for beam in BEAMS:
            path = search.best_path(heard, Beams(beam, switch_cost=switch_cost), self.starts[utterance])
            if path and path.complete:
                return path
        return None


class Aligner:
    """Aligns a set of utterances, again and again as the mixtures and transforms improve."""

    def __init__(
        self,
        transcripts: Sequence[Sequence[int]],
        features: Features,
        spellings: Spellings,
        hmms: Hmms,
        workers: Workers,
    ) -> None:
        self._hmms, self._workers = hmms, workers
        self._batches = features.batches(100_000)
        self._graphs = list(
            workers.map(
                lambda batch: Transcripts(transcripts[batch.start : batch.stop], spellings, hmms),
                self._batches,
            )
        )

    def __call__(self, features: Features, gmm: Gmm) -> Ints:
        """[frames]: transition ids, or zeros for an utterance that does not align."""
        alignment = np.zeros(len(features.frames), np.int32)

        def align_batch(number: int) -> None:
            graphs = self._graphs[number]
            search = Search(graphs.graph, self._hmms, gmm)
            for n, utterance in enumerate(self._batches[number]):
                if path := graphs.align(search, n, Observations.plain(features[utterance])):
                    alignment[features.span(utterance)] = path.alignment

        self._workers.each(align_batch, range(len(self._batches)))
        return alignment
