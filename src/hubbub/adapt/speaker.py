"""A speaker's fMLLR transform."""

import numpy as np

from hubbub.acoustic.gmm import Gmm
from hubbub.acoustic.hmm import Hmms
from hubbub.acoustic.scorer import posteriors
from hubbub.adapt.affine import AffineStatistics, apply, identity
from hubbub.arrays import Floats, Ints

PRIOR_FRAMES = 100.0
"""Imagined frames that need no transform. With little speech the transform so stays near the identity."""
ENOUGH_FRAMES = 20_000
"""More speech than this hardly changes a transform, so it is thinned to this."""


class SpeakerAdapter:
    """Estimates transforms that fit speech to `gmm`. Pauses tell nothing of a speaker, and are left out."""

    def __init__(self, hmms: Hmms, gmm: Gmm) -> None:
        self._gmm = gmm
        self._speech_pdf = np.where(hmms.phones.has_context[hmms.phone], hmms.pdf, -1)
        self._prior = AffineStatistics.expected(gmm) * PRIOR_FRAMES

    def estimate(
        self, frames: Floats, alignment: Ints, current: Floats | None, unadapted: Gmm | None = None
    ) -> Floats:
        """Improve on the `current` transform of `frames`.

        Without one, the Gaussians' shares come from `unadapted`, if the model has such mixtures.
        """
        pdfs = self._speech_pdf[alignment]
        kept = np.flatnonzero(pdfs >= 0)
        kept = kept[:: len(kept) // ENOUGH_FRAMES + 1]
        frames, pdfs = frames[kept], pdfs[kept]
        if current is None:
            current, shares = identity(self._gmm.dim), posteriors(unadapted or self._gmm, frames, pdfs)
        else:
            shares = posteriors(self._gmm, apply(current, frames), pdfs)
        return (AffineStatistics.of(self._gmm, frames, shares) + self._prior).maximise(current)
