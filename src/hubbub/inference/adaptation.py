"""Learning each speaker's transform from quick passes over some of their speech."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from hubbub.acoustic.accumulator import GmmAccumulator
from hubbub.acoustic.gmm import Gmm
from hubbub.acoustic.scorer import posteriors
from hubbub.adapt.affine import apply_along, compose, log_determinant
from hubbub.arrays import Floats, Ints
from hubbub.backgrounds.settings import USUAL_SWITCH_COST
from hubbub.backgrounds.transforms import log_priors
from hubbub.frontend.extractor import Frames
from hubbub.frontend.features import Features
from hubbub.frontend.settings import FRAME_SECONDS
from hubbub.inference.speaking_rate import estimate_slowness
from hubbub.inference.system import SpeakerTransform, TrainedSystem
from hubbub.progress import progress
from hubbub.search.align import Aligner
from hubbub.search.viterbi import BestPath, Observations
from hubbub.workers import Workers

type FindPath = Callable[[int, Observations, Gmm], BestPath | None]
"""A search of the segment with this number: through a grammar, or along its transcript."""

PASS_FRAMES = (4000, 24_000)
"""How much of a speaker each pass takes. The first only has to bring the next close."""
PER_BACKGROUND_FRAMES = (4000, 4000, 12_000)
"""The same for each background, where each gets a transform of its own."""
TRANSCRIBED_PASS_FRAMES = (12_000, 12_000)
MLLR_FRAMES = 100_000
ENOUGH_FOR_MLLR = 6000
"""Frames of speech, without its pauses. With less, MLLR adds nothing to fMLLR."""
ENOUGH_FRAMES = 1500
"""A transform learnt from less speech fits its own mistakes, and so hides keywords and wrong words."""


@dataclass(frozen=True)
class AdaptedSpeech:
    """Segments that are ready for a search."""

    system: TrainedSystem
    unprojected: Features
    features: Features
    """After the model's projection."""
    transforms: dict[int, SpeakerTransform]
    """By speaker."""
    timeline: Ints | None = None
    """Backgrounds that are given, in place of a search for them."""

    def transform(self, segment: int) -> SpeakerTransform:
        return self.transforms[self.features.speakers[segment]]

    def frames(self, segment: int) -> Frames:
        """The front end's local columns, after CMVN."""
        values = self.unprojected[segment][:, self.system.extractor.local_columns]
        return Frames(values, self.unprojected.energy[self.unprojected.span(segment)])

    def observations(self, segment: int, transform: SpeakerTransform | None = None) -> Observations:
        """Through its speaker's transform, or another."""
        views = self.system.observations(self.features[segment], transform or self.transform(segment))
        return views if self.timeline is None else views.along(self.timeline[self.features.span(segment)])

    def scored(self, segment: int) -> tuple[Observations, Gmm]:
        """With the mixtures for it, before any MLLR."""
        return self.observations(segment), self.system.gmm(self.transform(segment))


class _AlignedFrames(NamedTuple):
    frames: Floats
    alignment: Ints
    timeline: Ints

    def part(self, rows: Ints) -> "_AlignedFrames":
        return _AlignedFrames(self.frames[rows], self.alignment[rows], self.timeline[rows])


def adapt(
    system: TrainedSystem,
    features: Features,
    find_path: FindPath,
    workers: Workers,
    *,
    timeline: Ints | None = None,
    least_frames: int = 0,
    crossed: bool = False,
    pass_frames: Sequence[int] = PASS_FRAMES,
) -> AdaptedSpeech:
    """A speaker with under `least_frames` stays unadapted.

    If `crossed`, each half of a speaker's segments gets the transform of the other half, so that none is
    decoded with the help of its own transcript.
    """
    projected = features.project(system.acoustic.projection, workers)
    speakers = sources = projected.by_speaker
    if crossed:
        halves = [(whole[: len(whole) // 2], whole[len(whole) // 2 :]) for whole in speakers]
        speakers = [half for pair in halves for half in pair]
        sources = [half for pair in halves for half in reversed(pair)]
    numbers = np.repeat(np.arange(len(speakers)), list(map(len, speakers)))
    speech = AdaptedSpeech(system, features, replace(projected, speakers=numbers), {}, timeline)

    def estimate(segments: range) -> SpeakerTransform:
        span = projected.span_of(segments)
        if span.stop - span.start < least_frames:
            return system.speaker_independent
        return _estimate(speech, segments, find_path, _passes(system, pass_frames))

    transforms = progress(workers.map(estimate, sources), len(sources), "speakers")
    return replace(speech, transforms=dict(enumerate(transforms)))


def adapt_to_transcripts(
    system: TrainedSystem, features: Features, aligner: Aligner, workers: Workers
) -> AdaptedSpeech:
    """With the right words, one alignment serves all passes."""
    paths: dict[int, BestPath | None] = {}

    def find_path(segment: int, observations: Observations, gmm: Gmm) -> BestPath | None:
        if segment not in paths:
            paths[segment] = aligner.best_path(segment, observations, gmm)
        return paths[segment]

    return adapt(
        system, features, find_path, workers, least_frames=ENOUGH_FRAMES, pass_frames=TRANSCRIBED_PASS_FRAMES
    )


def _passes(system: TrainedSystem, pass_frames: Sequence[int]) -> Sequence[int]:
    backgrounds = len(system.speaker_independent.affine)
    if not system.uses_fmllr:
        return pass_frames[: bool(system.acoustic.groups)]
    if system.decoding.adapt_seconds:
        return [round(seconds / FRAME_SECONDS) for seconds in system.decoding.adapt_seconds]
    if system.tracking.per_speaker and backgrounds > 1:
        return [backgrounds * frames for frames in PER_BACKGROUND_FRAMES]
    return pass_frames


def _estimate(
    speech: AdaptedSpeech, segments: range, find_path: FindPath, passes: Sequence[int]
) -> SpeakerTransform:
    system = speech.system
    transform = system.speaker_independent
    sample = None
    for enough in passes:
        if not (sample := _search(speech, speech.features.spread(segments, enough), transform, find_path)):
            return transform
        if system.acoustic.groups and transform.group is None:
            candidates = [
                _with_fmllr(system, transform._replace(group=g), sample) for g in system.acoustic.groups
            ]
            transform = max(candidates, key=partial(_log_likelihood, system, sample))
        else:
            transform = _with_fmllr(system, transform, sample)
        transform = transform._replace(log_priors=log_priors(sample.timeline, len(transform.affine)))
    if system.decoding.speaking_rate and sample:
        transform = transform._replace(slowness=estimate_slowness(sample.alignment, system.acoustic.hmms))
    if system.decoding.mllr:
        sample = _search(speech, speech.features.spread(segments, MLLR_FRAMES), transform, find_path)
        return _with_mllr(system, transform, sample) if sample else transform
    may_add_mllr = system.decoding.mllr is None and transform.has_fmllr
    if may_add_mllr and sample and _mllr_generalises(system, transform, sample):
        return _with_mllr(system, transform, sample)
    return transform


def _with_fmllr(
    system: TrainedSystem, transform: SpeakerTransform, sample: _AlignedFrames
) -> SpeakerTransform:
    """Improved on the sample, if the system adapts so."""
    if not system.uses_fmllr:
        return transform
    backgrounds = system.speaker_independent.affine
    fmllr = system.fmllr_estimators[transform.group].estimate(
        apply_along(backgrounds, sample.timeline, sample.frames),
        sample.alignment,
        sample.timeline,
        transform.fmllr,
        system.mixtures(transform.group).alignment_gmm,
    )
    return transform._replace(affine=np.array(list(map(compose, fmllr, backgrounds))), fmllr=fmllr)


def _mllr_generalises(system: TrainedSystem, transform: SpeakerTransform, sample: _AlignedFrames) -> bool:
    """Whether what it learns from one half makes the other likelier. With several voices it does not."""
    speech = np.flatnonzero(system.acoustic.hmms.is_speech[sample.alignment])
    if len(speech) < ENOUGH_FOR_MLLR:
        return False
    learnt, held_out = map(sample.part, np.array_split(speech, 2))
    with_mllr = _with_mllr(system, transform, learnt)
    return _log_likelihood(system, held_out, with_mllr) > _log_likelihood(system, held_out, transform)


def _with_mllr(
    system: TrainedSystem, transform: SpeakerTransform, sample: _AlignedFrames
) -> SpeakerTransform:
    gmm = system.gmm(transform)
    frames = apply_along(transform.affine, sample.timeline, sample.frames)
    shares = posteriors(gmm, frames, system.acoustic.hmms.pdf[sample.alignment])
    accumulator = GmmAccumulator.of(frames, shares, len(gmm.weights))
    return transform._replace(mllr=system.regression_trees[transform.group].estimate(accumulator))


def _search(
    speech: AdaptedSpeech, segments: range, transform: SpeakerTransform, find_path: FindPath
) -> _AlignedFrames | None:
    gmm = speech.system.gmm(transform)
    found = []
    for n in segments:
        observations = speech.observations(n, transform)._replace(switch_cost=USUAL_SWITCH_COST)
        if len(observations.bonus) and (path := find_path(n, observations, gmm)):
            found.append((speech.features[n], path.alignment, path.views))
    return _AlignedFrames(*map(np.concatenate, zip(*found, strict=True))) if found else None


def _log_likelihood(system: TrainedSystem, sample: _AlignedFrames, transform: SpeakerTransform) -> float:
    """Of its speech, as pauses tell nothing of the speaker."""
    hmms = system.acoustic.hmms
    speech = sample.part(np.flatnonzero(hmms.is_speech[sample.alignment]))
    frames = apply_along(transform.affine, speech.timeline, speech.frames)
    scores = posteriors(system.gmm_with_mllr(transform), frames, hmms.pdf[speech.alignment]).scores
    jacobians = np.array(list(map(log_determinant, transform.affine)))
    return float(scores.sum(dtype=float) + jacobians[speech.timeline].sum())
