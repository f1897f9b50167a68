"""Learning the backgrounds' transforms from training audio."""

import logging
from dataclasses import replace

import numpy as np

from hubbub.acoustic.model import AcousticModel
from hubbub.acoustic.scorer import posteriors
from hubbub.adapt.affine import FmllrAccumulator, apply, identity
from hubbub.adapt.speaker import PRIOR_FRAMES
from hubbub.arrays import Floats, Ints
from hubbub.backgrounds.seeds import SeedTimeline
from hubbub.backgrounds.settings import USUAL_SWITCH_COST, Backgrounds
from hubbub.backgrounds.transforms import BackgroundModel, observe
from hubbub.frontend.features import Features
from hubbub.search.align import Aligner
from hubbub.training.data import TrainingSet
from hubbub.training.em import require_aligned
from hubbub.workers import Workers

log = logging.getLogger(__name__)


ROUNDS = 2
"""Of aligning asynchronously and re-estimating."""
SAMPLE_FRAMES = 400_000
"""The transforms are learnt from about this much audio at most."""
_FRAMES_EACH = 60_000


def learn_backgrounds(
    model: AcousticModel,
    data: TrainingSet,
    seeds: SeedTimeline,
    settings: Backgrounds,
    workers: Workers,
) -> tuple[BackgroundModel, Ints]:
    """Transforms that fit each background's frames to the speaker-independent mixtures.

    For adaptive training, the timeline that comes back covers all the chosen utterances.
    """
    names = seeds.names
    hmms = model.hmms
    gmm = model.speaker_independent_gmm
    sample = replace(data, chosen=data.chosen[:: data.lengths.sum() // SAMPLE_FRAMES + 1])
    features = data.features.project(model.projection, workers, sample.chosen)
    aligner = sample.aligner(hmms, workers)
    prior = FmllrAccumulator.expected(gmm) * PRIOR_FRAMES
    transforms = np.array([identity(gmm.dim)] * len(names))
    timeline = np.concatenate([seeds.timeline[data.features.span(n)] for n in sample.chosen])
    # Loud speech masks a background, so alignment gives it fewer frames each round, unless labels hold it.
    labelled = seeds.labelled and settings.switching != "utterance"
    anchors = timeline if labelled else np.full_like(timeline, -1)
    alignment = aligner(features, gmm)

    def improve(background: int) -> Floats:
        rows = np.flatnonzero(((timeline == background) | (anchors == background)) & (alignment > 0))
        rows = rows[:: len(rows) // _FRAMES_EACH + 1]
        frames = features.frames[rows]
        transform: Floats = transforms[background]
        for _ in range(2):
            shares = posteriors(gmm, apply(transform, frames), hmms.pdf[alignment[rows]])
            transform = (FmllrAccumulator.of(gmm, frames, shares) + prior).maximise(transform)
        return transform

    def align(aligner: Aligner, features: Features) -> tuple[Ints, Ints]:
        return aligner.align_all(
            lambda n: (observe(features[n], transforms, USUAL_SWITCH_COST, settings.switching), gmm)
        )

    for iteration in range(ROUNDS + 1):
        if iteration:
            alignment, timeline = align(aligner, features)
        require_aligned(alignment)
        transforms = np.array(list(workers.map(improve, range(len(names)))))
    if settings.adaptive:
        everything = data.features.project(model.projection, workers, data.chosen)
        alignment, timeline = align(data.aligner(hmms, workers), everything)
    shares = np.bincount(timeline[alignment > 0], minlength=len(names)) / np.count_nonzero(alignment)
    log.info("%s", ", ".join(f"{name} {share:.0%}" for name, share in zip(names, shares, strict=True)))
    return BackgroundModel(names, transforms), timeline
