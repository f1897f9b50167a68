"""Decoding speakers: quick passes to learn each one's transform, then a full pass that makes lattices."""

import logging
from collections.abc import Iterator

import numpy as np

from hubbub.acoustic.model import AcousticModel
from hubbub.adapt.affine import apply
from hubbub.adapt.speaker import SpeakerAdapter
from hubbub.arrays import Floats
from hubbub.frontend.features import Features
from hubbub.kaldi.fst import Fst
from hubbub.kaldi.lattice import Lattice
from hubbub.progress import progress
from hubbub.recognition.settings import ACOUSTIC_SCALE, Decoding
from hubbub.search.trellis import Beams
from hubbub.search.viterbi import Observations, Search
from hubbub.workers import Workers

log = logging.getLogger(__name__)

QUICK = Beams(10.0, 1000, acoustic_scale=ACOUSTIC_SCALE)
ADAPTATION_FRAMES = (4000, 12_000)
"""How much of a speaker each quick pass hears. The first only has to bring the second close."""


class Decoder:
    def __init__(self, model: AcousticModel, graph: Fst, settings: Decoding, workers: Workers) -> None:
        self._model, self._workers = model, workers
        self._beams = Beams(settings.beam, settings.max_active, settings.lattice_beam, ACOUSTIC_SCALE)
        self._search = Search(graph, model.hmms, model.gmm)
        self._unadapted = model.unadapted and Search(graph, model.hmms, model.unadapted)

    def lattices(self, raw: Features) -> Iterator[tuple[int, Lattice]]:
        """The lattice of each utterance that has one, with the utterance's number."""
        features = raw.project(self._model.projection, self._workers)
        if self._unadapted:
            self._adapt(features, self._unadapted)
        found = self._workers.map(self._lattice, map(features.__getitem__, range(len(features))))
        done = 0
        for number, lattice in enumerate(progress(found, len(features), "utterances")):
            if lattice:
                done += 1
                yield number, lattice
        log.info("%d utterances decoded, %d not", done, len(features) - done)

    def _lattice(self, frames: Floats) -> Lattice | None:
        if not len(frames) or not (found := self._search.lattice(Observations.plain(frames), self._beams)):
            return None
        return found[1].determinised(self._model.hmms.transitions, self._beams.lattice_beam, ACOUSTIC_SCALE)

    def _adapt(self, features: Features, unadapted: Search) -> None:
        """Transform each speaker's features in place."""
        adapter = SpeakerAdapter(self._model.hmms, self._model.gmm)

        def adapt_speaker(own: range) -> None:
            transform = None
            for enough in ADAPTATION_FRAMES:
                heard = _spread(features, own, enough)
                search = unadapted if transform is None else self._search
                alignments = []
                for frames in heard:
                    adapted = frames if transform is None else apply(transform, frames)
                    path = search.best_path(Observations.plain(adapted), QUICK)
                    alignments.append(path.alignment if path else np.zeros(len(frames), np.int32))
                transform = adapter.estimate(
                    np.concatenate(heard), np.concatenate(alignments), transform, self._model.unadapted
                )
            for utterance in own:
                features[utterance][:] = apply(transform, features[utterance])

        speakers = features.by_speaker
        for _ in progress(self._workers.map(adapt_speaker, speakers), len(speakers), "speakers adapted"):
            pass


def _spread(features: Features, own: range, enough: int) -> list[Floats]:
    """About `enough` frames, from utterances all over a speaker's."""
    step = max(len(features.frames[features.span_of(own)]) // enough, 1)
    return [features[utterance][: 2 * enough] for utterance in own[::step]]
