"""A speaker's fMLLR transform, on top of the transforms of any backgrounds."""

from functools import reduce
from operator import add

import numpy as np

from hubbub.acoustic.gmm import Gmm
from hubbub.acoustic.hmm import Hmms
from hubbub.acoustic.scorer import posteriors
from hubbub.adapt.affine import FmllrAccumulator, apply, identity
from hubbub.arrays import Floats, Ints

PRIOR_FRAMES = 100.0
"""Imagined frames that need no transform. With little speech the transform so stays near the identity."""
REFINEMENT_PRIOR_FRAMES = 200.0
"""The same for a speaker's transform in one background, which stays near the speaker's own."""
ENOUGH_FRAMES = 20_000
"""More speech than this hardly changes a transform, so it is thinned to this."""
PAUSE_STEP = 5
"""One pause frame in this many counts. Pauses tell of the noise, but nothing of the speaker."""


class FmllrEstimator:
    """Estimates transforms that fit speech to `gmm`: [backgrounds, dim, dim + 1], for one speaker.

    They are all the same, unless `refine` lets each be re-estimated on its own background's frames.
    """

    def __init__(self, hmms: Hmms, gmm: Gmm, backgrounds: int = 1, *, refine: bool = False) -> None:
        self._gmm = gmm
        self._backgrounds = backgrounds
        self._refine = refine and backgrounds > 1
        self._pdf = hmms.pdf
        self._counts_whole = hmms.is_speech | self._refine
        self._prior = FmllrAccumulator.expected(gmm)

    def estimate(
        self,
        frames: Floats,
        alignment: Ints,
        timeline: Ints,
        current: Floats | None,
        alignment_gmm: Gmm | None = None,
    ) -> Floats:
        """Improve on the `current` transforms of `frames`, to which the backgrounds' have been applied.

        Without any yet, the Gaussians' shares come from `alignment_gmm`, if the model has such mixtures.
        """
        pdfs = self._pdf[alignment]
        counted = self._counts_whole[alignment]
        counted[::PAUSE_STEP] = True
        kept = np.flatnonzero(counted & (pdfs >= 0))
        kept = kept[:: len(kept) // (ENOUGH_FRAMES * (self._backgrounds if self._refine else 1)) + 1]
        scorer = self._gmm if current is not None else alignment_gmm or self._gmm
        starts = np.array([identity(self._gmm.dim)] * self._backgrounds) if current is None else current
        statistics = []
        for background, start in enumerate(starts):
            rows = kept[timeline[kept] == background]
            shares = posteriors(scorer, apply(start, frames[rows]), pdfs[rows])
            statistics.append(FmllrAccumulator.of(self._gmm, frames[rows], shares))
        speaker = reduce(add, statistics, self._prior * PRIOR_FRAMES).maximise(starts[0])
        if not self._refine:
            return np.array([speaker] * self._backgrounds)
        prior = self._prior.centred_on(speaker) * REFINEMENT_PRIOR_FRAMES
        return np.array([(accumulator + prior).maximise(speaker) for accumulator in statistics])
