"""Decoding speakers: quick passes to learn each one's transforms, then a full pass that makes lattices."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from hubbub.acoustic.model import AcousticModel
from hubbub.adapt.affine import apply_along, compose
from hubbub.adapt.speaker import SpeakerAdapter
from hubbub.arrays import Floats, Ints
from hubbub.backgrounds.settings import USUAL_SWITCH_COST, Backgrounds
from hubbub.backgrounds.transforms import BackgroundModel, best_steady_path, observe
from hubbub.frontend.features import Features
from hubbub.kaldi.fst import Fst
from hubbub.kaldi.lattice import Lattice
from hubbub.progress import progress
from hubbub.recognition.settings import ACOUSTIC_SCALE, Decoding
from hubbub.search.trellis import Beams
from hubbub.search.viterbi import BestPath, Observations, Search
from hubbub.workers import Workers

log = logging.getLogger(__name__)

QUICK = Beams(10.0, 1000, acoustic_scale=ACOUSTIC_SCALE)
ADAPTATION_FRAMES = (4000, 12_000)
"""How much of a speaker each quick pass hears. The first only has to bring the next close."""
REFINING_FRAMES = (4000, 4000, 12_000)
"""The same for each background, where each gets a transform of its own."""


@dataclass(frozen=True)
class Speech:
    """Utterances that are ready for the search."""

    features: Features
    transforms: dict[int, Floats]
    """For each speaker, [backgrounds, dim, dim + 1]: the speaker's transform after each background's."""
    given: Ints | None
    """A timeline that takes the place of the search for backgrounds."""

    def heard(self, utterance: int, transforms: Floats | None = None) -> Observations:
        """Through its speaker's transforms, or others."""
        own = self.transforms[self.features.speakers[utterance]] if transforms is None else transforms
        heard = observe(self.features[utterance], own)
        return heard if self.given is None else heard.along(self.given[self.features.span(utterance)])


class Decoder:
    def __init__(
        self,
        model: AcousticModel,
        graph: Fst,
        settings: Decoding,
        workers: Workers,
        backgrounds: BackgroundModel | None = None,
        following: Backgrounds | None = None,
    ) -> None:
        self._model, self._workers = model, workers
        self._backgrounds = backgrounds or BackgroundModel.none(model.gmm.dim)
        self._following = following or Backgrounds()
        self._beams = Beams(settings.beam, settings.max_active, settings.lattice_beam, ACOUSTIC_SCALE)
        self._adapts = bool(model.unadapted) if settings.adapt is None else settings.adapt
        search = partial(Search, graph, model.hmms, switch_within_phones=self._following.switching != "phone")
        self._unadapted = search(model.unadapted or model.gmm)
        self._search = search(model.gmm) if self._adapts and model.unadapted else self._unadapted

    def adapt(self, raw: Features, given: Ints | None = None) -> Speech:
        """Learn each speaker's transforms, without transcripts."""
        features = raw.project(self._model.projection, self._workers)
        speech = Speech(
            features, dict.fromkeys(features.speakers.tolist(), self._backgrounds.transforms), given
        )
        if self._adapts:
            count, speakers = len(self._backgrounds.names), features.by_speaker
            adapter = SpeakerAdapter(
                self._model.hmms, self._model.gmm, count, refine=self._following.per_speaker
            )
            found = self._workers.map(partial(self._adapt_speaker, adapter, speech), speakers)
            for own, transforms in zip(
                speakers, progress(found, len(speakers), "speakers adapted"), strict=True
            ):
                speech.transforms[features.speakers[own.start]] = transforms
        return speech

    def lattices(self, speech: Speech, switch_cost: float = 0.0) -> Iterator[tuple[int, Lattice, Ints]]:
        """The number, the lattice and the timeline of each utterance that could be decoded."""

        def decode(utterance: int) -> tuple[int, Lattice, Ints] | None:
            heard, beams = speech.heard(utterance), self._beams._replace(switch_cost=switch_cost)
            if self._following.switching == "utterance" and (steady := self.quick_path(heard, 0.0)):
                heard = heard.along(steady.views)
            if not len(heard.bonus) or not (found := self._search.lattice(heard, beams)):
                return None
            path, raw = found
            lattice = raw.determinised(self._model.hmms.transitions, beams.lattice_beam, ACOUSTIC_SCALE)
            return utterance, lattice, path.views

        done, total = 0, len(speech.features)
        for decoded in filter(None, progress(self._workers.map(decode, range(total)), total, "utterances")):
            done += 1
            yield decoded
        log.info("%d utterances or pieces decoded, %d not", done, total - done)

    def quick_path(self, heard: Observations, switch_cost: float, *, adapted: bool = True) -> BestPath | None:
        search = self._search if adapted else self._unadapted
        find = partial(search.best_path, beams=QUICK._replace(switch_cost=switch_cost))
        return best_steady_path(find, heard) if self._following.switching == "utterance" else find(heard)

    def _adapt_speaker(self, adapter: SpeakerAdapter, speech: Speech, own: range) -> Floats:
        under = transforms = self._backgrounds.transforms
        on_top = None

        refining = self._following.per_speaker and len(under) > 1
        for enough in [len(under) * each for each in REFINING_FRAMES] if refining else ADAPTATION_FRAMES:
            parts = []
            for utterance in speech.features.spread(own, enough):
                heard = speech.heard(utterance, transforms)
                if path := self.quick_path(heard, USUAL_SWITCH_COST, adapted=on_top is not None):
                    frames = speech.features[utterance]
                    parts.append((apply_along(under, path.views, frames), path.alignment, path.views))
            if parts:
                frames, alignment, timeline = map(np.concatenate, zip(*parts, strict=True))
                on_top = adapter.estimate(frames, alignment, timeline, on_top, self._model.unadapted)
                transforms = np.array(list(map(compose, on_top, under)))
        return transforms
