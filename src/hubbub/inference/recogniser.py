"""Searching a decoding graph: quick passes to adapt to each speaker, then a full pass that makes lattices."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from hubbub.acoustic.gmm import Gmm
from hubbub.arrays import Ints
from hubbub.frontend.features import Features
from hubbub.inference.adaptation import AdaptedSpeech, adapt
from hubbub.inference.rescoring import rescored
from hubbub.inference.speaking_rate import weight_factor, word_penalty
from hubbub.inference.system import TrainedSystem
from hubbub.kaldi.fst import Fst
from hubbub.kaldi.lattice import Lattice, weighted
from hubbub.progress import progress
from hubbub.search.trellis import Beams
from hubbub.search.viterbi import BestPath, Observations, Search
from hubbub.workers import Workers

log = logging.getLogger(__name__)

NARROWEST_BEAM = 9.0
"""A high LM weight narrows the beams, but starting a word still costs about this. Less would drop words."""
NARROWEST_QUICK_BEAM = 7.0
LOOK_AHEAD = 2.0


class DecodedSegment(NamedTuple):
    lattice: Lattice
    timeline: Ints
    """The background of each frame, on the best path."""


class Recogniser:
    def __init__(self, system: TrainedSystem, graph: Fst, workers: Workers) -> None:
        self.system = system
        self.workers = workers
        self.search = Search(graph, system.acoustic.hmms)

    @property
    def quick_beams(self) -> Beams:
        settings = self.system.decoding
        beam = max(10 * settings.beam_scale, NARROWEST_QUICK_BEAM)
        return Beams(
            beam, 1000, acoustic_scale=settings.acoustic_scale, min_active=200, look_ahead=LOOK_AHEAD
        )

    def full_beams(self, slowness: float) -> Beams:
        settings = self.system.decoding
        settings = replace(settings, search_weight=weight_factor(slowness) / settings.acoustic_scale)
        return Beams(
            beam=max(settings.beam * settings.beam_scale, min(settings.beam, NARROWEST_BEAM)),
            max_active=settings.max_active,
            lattice_beam=settings.lattice_beam * settings.beam_scale,
            acoustic_scale=settings.acoustic_scale,
            min_active=min(400, settings.max_active),
            look_ahead=LOOK_AHEAD,
        )

    def adapt(self, features: Features, timeline: Ints | None = None, least_frames: int = 0) -> AdaptedSpeech:
        """Without transcripts."""
        return adapt(
            self.system, features, self.quick_path, self.workers, timeline=timeline, least_frames=least_frames
        )

    def quick_path(self, _segment: int, observations: Observations, gmm: Gmm) -> BestPath | None:
        return self.search.best_path(observations, gmm, self.quick_beams)

    def quick_paths(self, speech: AdaptedSpeech, segments: range) -> list[BestPath | None]:
        def search(n: int) -> BestPath | None:
            observations, gmm = speech.scored(n)
            return self.quick_path(n, observations, gmm)

        return list(self.workers.map(search, segments))

    def lattices(self, speech: AdaptedSpeech) -> Iterator[DecodedSegment | None]:
        """For each segment; None where no path spans it."""
        model = self.system.acoustic

        @lru_cache(2 * self.workers.count)
        def gmm_of(speaker: int) -> Gmm:
            return self.system.gmm_with_mllr(speech.transforms[speaker])

        def decode(n: int) -> DecodedSegment | None:
            slowness = speech.transform(n).slowness
            beams = self.full_beams(slowness)
            observations = speech.observations(n)
            gmm = gmm_of(speech.features.speakers[n])
            if observations.switching == "utterance" and (steady := self.quick_path(n, observations, gmm)):
                observations = observations.along(steady.views)
            if not len(observations.bonus) or not (found := self.search.lattice(observations, gmm, beams)):
                return None
            path, lattice = found
            # The network has seen only the features that the final mixtures describe.
            if model.network and (speech.transform(n).has_fmllr or not model.alignment_gmm):
                frames = observations.frames[path.views, np.arange(len(path.views))]
                lattice = rescored(lattice, model.network, frames, model.hmms.pdf, beams.acoustic_scale)
            words = lattice.determinised(model.hmms.transitions, beams.lattice_beam, beams.acoustic_scale)
            words = weighted(words, weight_factor(slowness), word_penalty(slowness))
            return DecodedSegment(words, path.views)

        total = len(speech.features)
        failed = 0
        for decoded in progress(self.workers.map(decode, range(total)), total, "segments"):
            failed += decoded is None
            yield decoded
        log.info("%d segments decoded, %d not", total - failed, failed)
