"""The passes that learn feature transforms: LDA, MLLT, and each speaker's fMLLR."""

from dataclasses import dataclass, replace
from functools import reduce
from operator import add

import numpy as np

from hubbub.acoustic.accumulator import GmmAccumulator
from hubbub.acoustic.scorer import posteriors
from hubbub.adapt.affine import FmllrAccumulator, mllt
from hubbub.adapt.lda import LdaAccumulator
from hubbub.adapt.speaker import FmllrEstimator
from hubbub.arrays import Floats, Ints
from hubbub.frontend.features import batches, splice
from hubbub.passes import Pass
from hubbub.training.state import TrainingSpeech, TrainingState

LDA_DIM = 40
_SAMPLE_FRAMES = 400_000
"""A transform that all speakers share is estimated from about this many frames at most."""


def _accumulate_lda(speech: TrainingSpeech, state: TrainingState) -> LdaAccumulator:
    """Of spliced frames, with a class for each pdf of speech."""
    data = speech.data
    hmms = state.model.hmms
    classes = np.where(hmms.is_speech, hmms.pdf, -1)[state.alignment]
    step = len(classes) // _SAMPLE_FRAMES + 1

    def accumulate(part: Ints) -> LdaAccumulator:
        frames = np.concatenate([splice(data.features[data.chosen[n]])[::step] for n in part])
        labels = np.concatenate([classes[data.bounds[n] : data.bounds[n + 1] : step] for n in part])
        return LdaAccumulator.of(frames, labels, hmms.pdf_count)

    parts = np.array_split(np.arange(len(data.chosen)), min(16, len(data.chosen)))
    return reduce(add, speech.workers.map(accumulate, parts))


def _update_lda(speech: TrainingSpeech, state: TrainingState, total: LdaAccumulator) -> None:
    projection = total.projection(LDA_DIM, speech.data.extractor.lda_basis())
    state.model = replace(state.model, projection=projection)


LDA = Pass(_accumulate_lda, _update_lda)


@dataclass(frozen=True)
class MlltAccumulator:
    affine: FmllrAccumulator
    gaussians: GmmAccumulator

    def __add__(self, other: "MlltAccumulator") -> "MlltAccumulator":
        return MlltAccumulator(self.affine + other.affine, self.gaussians + other.gaussians)


def _accumulate_mllt(speech: TrainingSpeech, state: TrainingState) -> MlltAccumulator:
    features = speech.features(state)
    gmm = state.model.gmm
    pdfs = state.pdfs
    step = len(pdfs) // _SAMPLE_FRAMES + 1

    def accumulate(span: slice) -> MlltAccumulator:
        sample = features.frames[span][::step].copy()
        shares = posteriors(gmm, sample, pdfs[span][::step])
        affine = FmllrAccumulator.of(gmm, sample, shares)
        return MlltAccumulator(affine, GmmAccumulator.of(sample, shares, len(gmm.weights)))

    spans = map(features.span_of, batches(features.bounds, step * _SAMPLE_FRAMES // 4))
    return reduce(add, speech.workers.map(accumulate, spans))


def _update_mllt(_: TrainingSpeech, state: TrainingState, total: MlltAccumulator) -> None:
    gmm = state.model.gmm
    rotation = mllt(gmm, total.affine, total.gaussians)
    state.rotations.append(rotation)
    state.model = replace(state.model, gmm=replace(gmm, means=gmm.means @ rotation.T))


MLLT = Pass(_accumulate_mllt, _update_mllt)


def estimate_fmllr(speech: TrainingSpeech, state: TrainingState) -> None:
    """Improve each speaker's transform, on top of the fixed ones of any backgrounds."""
    model = state.model
    features = speech.unadapted(state)
    backgrounds = speech.backgrounds_or_none(features.dim)
    count = len(backgrounds.transforms)
    estimator = FmllrEstimator(model.hmms, model.gmm, count, refine=backgrounds.per_speaker)

    def estimate(speaker: range) -> Floats:
        span = features.span_of(speaker)
        return estimator.estimate(
            features.frames[span],
            state.alignment[span],
            backgrounds.timeline[span],
            state.fmllr.get(speaker),
            model.alignment_gmm,
        )

    speakers = features.by_speaker
    state.fmllr = dict(zip(speakers, speech.workers.map(estimate, speakers), strict=True))
