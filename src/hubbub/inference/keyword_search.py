"""Finding keywords with a stored model: by the network, and in the lattices if they can hold the words."""

from functools import cached_property
from itertools import chain

from hubbub.inference.segmentation import Segments
from hubbub.inference.spotter import Spotter
from hubbub.inference.stored import StoredModel
from hubbub.inference.system import TrainedSystem
from hubbub.inference.transcriber import Transcriber
from hubbub.lang.lexicon import Lexicon
from hubbub.spotting.combination import combine, within_vocabulary
from hubbub.spotting.fom import SpottingThresholds
from hubbub.spotting.lattices import LatticeSpotter
from hubbub.spotting.network import Hit
from hubbub.workers import Workers

USUAL_THRESHOLD = -3.0
"""For a model that was not tuned for spotting."""


class KeywordSearch:
    def __init__(
        self,
        stored: StoredModel,
        system: TrainedSystem,
        keywords: Lexicon,
        threshold: float | None,
        workers: Workers,
        *,
        quick: bool,
    ) -> None:
        """A `quick` search leaves out the lattices."""
        card = stored.card
        self._stored = stored
        self._system = system
        self._workers = workers
        self._spotter = Spotter(system, keywords, card.spot_filler, workers)
        vocabulary = set() if quick or not stored.can_transcribe else set(stored.vocabulary.words)
        self._known = within_vocabulary(keywords.entries, vocabulary)
        self._combined_threshold = _first_given(threshold, card.combined_spot_threshold)
        self._thresholds = SpottingThresholds(
            adapted=_first_given(threshold, card.spot_threshold),
            unadapted=_first_given(threshold, card.unadapted_spot_threshold, card.spot_threshold),
        )

    def __call__(self, segments: Segments) -> list[list[Hit]]:
        """For each utterance, the hits that reach the threshold."""
        hits = self._spotter(segments)
        if self._known:
            pairs = zip(hits, self._in_lattices(segments), strict=True)
            hits = [combine(network, lattice, self._known) for network, lattice in pairs]
        return [list(filter(self._accept, each)) for each in hits]

    def _accept(self, hit: Hit) -> bool:
        return (
            hit.score >= self._combined_threshold
            if hit.keyword in self._known
            else self._thresholds.accept(hit)
        )

    def _in_lattices(self, segments: Segments) -> list[list[Hit]]:
        transcriber, spotter = self._lattice_search
        lattices = transcriber.lattices(transcriber.recogniser.adapt(segments.features))
        found = (
            spotter.hits(decoded.lattice, float(segments.clock(n)[0])) if decoded else []
            for n, decoded in enumerate(lattices)
        )
        return [list(chain.from_iterable(hits)) for hits in segments.by_utterance(found)]

    @cached_property
    def _lattice_search(self) -> tuple[Transcriber, LatticeSpotter]:
        transcriber = Transcriber(self._stored.language, self._system, None, self._workers)
        hmms = self._system.acoustic.hmms
        return transcriber, LatticeSpotter(self._known, hmms, self._stored.vocabulary, transcriber.weights)


def _first_given(*thresholds: float | None) -> float:
    return next((each for each in thresholds if each is not None), USUAL_THRESHOLD)
