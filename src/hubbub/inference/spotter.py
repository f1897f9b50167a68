"""Spotting keywords. It needs no language model, so any word can be one."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

import numpy as np

from hubbub.acoustic.scorer import log_likelihoods
from hubbub.adapt.affine import apply_along
from hubbub.fillers.graphs import Filler, filler_loop
from hubbub.fillers.models import with_phone_loop, with_silence_filler
from hubbub.inference.adaptation import ENOUGH_FRAMES, AdaptedSpeech
from hubbub.inference.recogniser import Recogniser
from hubbub.inference.segmentation import Segments
from hubbub.inference.system import TrainedSystem
from hubbub.lang.lexicon import Lexicon
from hubbub.spotting.network import Hit, KeywordNetwork
from hubbub.workers import Workers

ENCODER_LEEWAY = 2.0
"""With an encoder, likelihoods lie about twice as far apart."""
_BATCH = 50
"""The segments of one speaker that a thread takes at a time."""


class Spotter:
    def __init__(self, system: TrainedSystem, keywords: Lexicon, filler: str, workers: Workers) -> None:
        """`keywords` is as `hubbub.lang.keywords` makes it."""
        model = with_phone_loop(
            with_silence_filler(system.acoustic) if filler == "silence" else system.acoustic
        )
        system = replace(system, acoustic=model, decoding=replace(system.decoding, mllr=False))
        leeway = ENCODER_LEEWAY if system.extractor.settings.encoder else 1.0
        self._network = KeywordNetwork(model.hmms, keywords, filler, leeway)
        loop = filler_loop(model.hmms, Filler("phones"), system.decoding.event_cost)
        self._recogniser = Recogniser(system, loop, workers)

    def __call__(self, segments: Segments) -> list[list[Hit]]:
        """For each utterance, in order of time. Speakers are adapted to through the phone loop."""
        speech = self._recogniser.adapt(segments.features, least_frames=ENOUGH_FRAMES)
        batches = (
            speaker[first : first + _BATCH]
            for speaker in speech.features.by_speaker
            for first in range(0, len(speaker), _BATCH)
        )
        found = self._recogniser.workers.map(lambda batch: list(self._spot(segments, speech, batch)), batches)
        return [list(chain.from_iterable(hits)) for hits in segments.by_utterance(chain.from_iterable(found))]

    def _spot(self, segments: Segments, speech: AdaptedSpeech, batch: range) -> Iterator[list[Hit]]:
        transform = speech.transform(batch.start)
        gmm = speech.system.gmm(transform).select(self._network.pdfs)
        for n in batch:
            frames = speech.features[n]
            path = self._recogniser.quick_path(n, *speech.scored(n)) if speech.system.backgrounds else None
            timeline = path.views if path else np.zeros(len(frames), int)
            scores = log_likelihoods(gmm, apply_along(transform.affine, timeline, frames))
            yield self._network.hits(scores, float(segments.clock(n)[0]), adapted=transform.has_fmllr)
