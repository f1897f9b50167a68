"""Decoding speakers: quick passes to learn each one's voice, then a full pass that makes lattices."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

import numpy as np

from hubbub.acoustic.gmm import Gmm
from hubbub.acoustic.model import AcousticModel, Mixtures
from hubbub.acoustic.scorer import posteriors
from hubbub.acoustic.statistics import Moments
from hubbub.adapt.affine import apply_along, compose
from hubbub.adapt.mllr import RegressionTree
from hubbub.adapt.speaker import SpeakerAdapter
from hubbub.arrays import Floats, Ints
from hubbub.backgrounds.settings import USUAL_SWITCH_COST, Backgrounds
from hubbub.backgrounds.transforms import BackgroundModel, best_steady_path, observe
from hubbub.frontend.features import Features
from hubbub.kaldi.fst import Fst
from hubbub.kaldi.lattice import Lattice
from hubbub.progress import progress
from hubbub.recognition.rescoring import rescored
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
MLLR_FRAMES = 100_000


class Voice(NamedTuple):
    """What has been learnt of a speaker."""

    transforms: Floats
    """[backgrounds, dim, dim + 1]: the speaker's transform after each background's."""
    adapted: bool = False
    """Whether those hold an fMLLR transform."""
    group: str | None = None
    means: Floats | None = None
    """The transforms of MLLR."""


@dataclass(frozen=True)
class Speech:
    """Utterances that are ready for the search."""

    features: Features
    voices: dict[int, Voice]
    given: Ints | None = None
    """A timeline that takes the place of the search for backgrounds."""
    known: Ints | None = None
    """An alignment of the transcripts, which takes the place of the quick passes."""

    def voice(self, utterance: int) -> Voice:
        return self.voices[self.features.speakers[utterance]]

    def heard(self, utterance: int, voice: Voice | None = None) -> Observations:
        """Through its speaker's transforms, or others."""
        heard = observe(self.features[utterance], (voice or self.voice(utterance)).transforms)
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
        self._model, self._workers, self._settings = model, workers, settings
        self._backgrounds = backgrounds or BackgroundModel.none(model.gmm.dim)
        self._following = following or Backgrounds()
        self._beams = Beams(settings.beam, settings.max_active, settings.lattice_beam, ACOUSTIC_SCALE)
        self._adapts = bool(model.unadapted) if settings.adapt is None else settings.adapt
        self._search = Search(
            graph, model.hmms, model.gmm, switch_within_phones=self._following.switching != "phone"
        )
        self._mixtures: dict[str | None, Mixtures] = {None: Mixtures(model.gmm, model.unadapted)}
        self._mixtures.update(model.groups.items())

    @property
    def stranger(self) -> Voice:
        """Someone who has not been heard yet."""
        return Voice(self._backgrounds.transforms)

    def search(self, voice: Voice) -> Search:
        gmm = self.mixtures(voice) if voice.means is None else self._trees[voice.group].apply(voice.means)
        return self._search.with_mixtures(gmm)

    def adapt(self, raw: Features, given: Ints | None = None, known: Ints | None = None) -> Speech:
        """Learn each speaker's voice.

        With the `known` alignment, each half of a speaker's utterances gets the voice of the other half, so
        that none is decoded with the help of its own transcript.
        """
        features = raw.project(self._model.projection, self._workers)
        teachers = features.by_speaker
        if known is not None:
            halves = [(own[: len(own) // 2], own[len(own) // 2 :]) for own in teachers]
            teachers = [half for pair in halves for half in reversed(pair)]
            sizes = [len(half) for pair in halves for half in pair]
            features = replace(features, speakers=np.repeat(np.arange(len(sizes)), sizes))
        numbers = (
            features.speakers[[own.start for own in teachers]] if known is None else range(len(teachers))
        )
        speech = Speech(features, {}, given, known)
        voices = progress(
            self._workers.map(partial(self._learn, speech), teachers), len(teachers), "speakers"
        )
        return replace(speech, voices=dict(zip(numbers, voices, strict=True)))

    def lattices(self, speech: Speech, switch_cost: float = 0.0) -> Iterator[tuple[int, Lattice, Ints]]:
        """The number, the lattice and the timeline of each utterance that could be decoded."""
        search_of = lru_cache(2 * self._workers.count)(lambda speaker: self.search(speech.voices[speaker]))

        def decode(utterance: int) -> tuple[int, Lattice, Ints] | None:
            heard, beams = speech.heard(utterance), self._beams._replace(switch_cost=switch_cost)
            search = search_of(speech.features.speakers[utterance])
            if self._following.switching == "utterance" and (steady := self.quick_path(search, heard, 0.0)):
                heard = heard.along(steady.views)
            if not len(heard.bonus) or not (found := search.lattice(heard, beams)):
                return None
            path, raw = found
            if self._model.network and speech.voice(utterance).adapted >= bool(self._model.unadapted):
                frames = heard.frames[path.views, np.arange(len(path.views))]
                raw = rescored(raw, self._model.network, frames, self._model.hmms.pdf)
            lattice = raw.determinised(self._model.hmms.transitions, beams.lattice_beam, ACOUSTIC_SCALE)
            return utterance, lattice, path.views

        done, total = 0, len(speech.features)
        for decoded in filter(None, progress(self._workers.map(decode, range(total)), total, "utterances")):
            done += 1
            yield decoded
        log.info("%d utterances or pieces decoded, %d not", done, total - done)

    def quick_path(self, search: Search, heard: Observations, switch_cost: float) -> BestPath | None:
        find = partial(search.best_path, beams=QUICK._replace(switch_cost=switch_cost))
        return best_steady_path(find, heard) if self._following.switching == "utterance" else find(heard)

    def quick_paths(self, speech: Speech, utterances: range, switch_cost: float) -> list[BestPath | None]:
        """Without MLLR, which is slow to apply."""

        def find(n: int) -> BestPath | None:
            return self.quick_path(
                self.search(speech.voice(n)._replace(means=None)), speech.heard(n), switch_cost
            )

        return list(self._workers.map(find, utterances))

    def mixtures(self, voice: Voice) -> Gmm:
        """Before any MLLR."""
        gmm, unadapted = self._mixtures[voice.group]
        return gmm if voice.adapted else unadapted or gmm

    @cached_property
    def _adapters(self) -> dict[str | None, SpeakerAdapter]:
        count, refine = len(self._backgrounds.names), self._following.per_speaker
        return {
            n: SpeakerAdapter(self._model.hmms, m.gmm, count, refine=refine)
            for n, m in self._mixtures.items()
        }

    @cached_property
    def _trees(self) -> dict[str | None, RegressionTree]:
        hmms = self._model.hmms
        is_speech = np.isin(np.arange(hmms.pdf_count), hmms.pdf[hmms.is_speech])
        voices = (self.stranger._replace(adapted=self._adapts, group=name) for name in self._mixtures)
        return {voice.group: RegressionTree(self.mixtures(voice), is_speech) for voice in voices}

    def _learn(self, speech: Speech, own: range) -> Voice:
        voice, on_top, under = self.stranger, None, self._backgrounds.transforms
        refining = self._following.per_speaker and len(under) > 1
        passes = [len(under) * each for each in REFINING_FRAMES] if refining else list(ADAPTATION_FRAMES)
        passes = passes if self._adapts else passes[: bool(self._model.groups)]
        for number, enough in enumerate([*passes, *[MLLR_FRAMES] * self._settings.mllr]):
            if not (heard := self._listen(speech, speech.features.spread(own, enough), voice)):
                break
            frames, alignment, timeline = heard
            pdfs, moved = self._model.hmms.pdf[alignment], apply_along(under, timeline, frames)
            if self._model.groups and not number:
                fits = {
                    n: posteriors(m.unadapted or m.gmm, moved, pdfs).scores
                    for n, m in self._model.groups.items()
                }
                voice = voice._replace(group=max(fits, key=lambda name: fits[name].sum(dtype=float)))
            if self._adapts:
                unadapted = self._mixtures[voice.group].unadapted
                on_top = self._adapters[voice.group].estimate(moved, alignment, timeline, on_top, unadapted)
                voice = voice._replace(transforms=np.array(list(map(compose, on_top, under))), adapted=True)
            if number == len(passes):
                gmm, moved = self.mixtures(voice), apply_along(voice.transforms, timeline, frames)
                moments = Moments.of(moved, posteriors(gmm, moved, pdfs), len(gmm.weights))
                voice = voice._replace(means=self._trees[voice.group].estimate(moments))
        return voice

    def _listen(self, speech: Speech, utterances: range, voice: Voice) -> tuple[Floats, Ints, Ints] | None:
        """Their frames, alignment and timeline."""
        parts, search = list[tuple[Floats, Ints, Ints]](), self.search(voice)
        for n in utterances:
            frames = speech.features[n]
            if speech.known is not None and len(voice.transforms) == 1:
                parts.append((frames, speech.known[speech.features.span(n)], np.zeros(len(frames), np.int32)))
            elif path := self.quick_path(search, speech.heard(n, voice), USUAL_SWITCH_COST):
                known = path.alignment if speech.known is None else speech.known[speech.features.span(n)]
                parts.append((frames, known, path.views))
        if not any(len(part[0]) for part in parts):
            return None
        frames, alignment, timeline = map(np.concatenate, zip(*parts, strict=True))
        return frames, alignment, timeline
