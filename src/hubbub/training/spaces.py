"""The features that a stage trains on, and the transforms that it learns along with its mixtures."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import count
from operator import add

import numpy as np

from hubbub.acoustic.gmm import Gmm
from hubbub.acoustic.hmm import Hmms
from hubbub.acoustic.scorer import posteriors
from hubbub.acoustic.statistics import Moments
from hubbub.adapt.affine import AffineStatistics, apply_along, identity, mllt
from hubbub.adapt.lda import LdaStatistics
from hubbub.adapt.speaker import SpeakerAdapter
from hubbub.arrays import Floats, Ints
from hubbub.frontend.features import Features, batches, scratch, splice
from hubbub.team import Team
from hubbub.workers import Workers

_SAMPLE_FRAMES = 400_000
"""A transform that all speakers share is estimated from about this many frames at most."""
_BATCH = 20_000


class Space:
    """A fixed projection of the front end's frames."""

    def __init__(self, raw: Features, chosen: Ints, projection: Floats, workers: Workers, team: Team) -> None:
        self.projection, self.workers, self.team, self._adaptations = projection, workers, team, count()
        self.features = raw.project(projection, workers, chosen)
        self.unadapted = self.features

    def adapt(self, hmms: Hmms, gmm: Gmm, alignment: Ints) -> Gmm:
        """Move `features` to fit `gmm` better. Returns the mixtures for the moved features."""
        return gmm


class MlltSpace(Space):
    """Learns one rotation for all speakers, which becomes part of the projection."""

    def adapt(self, hmms: Hmms, gmm: Gmm, alignment: Ints) -> Gmm:
        frames = self.features.frames
        step = len(frames) // _SAMPLE_FRAMES + 1

        def batch(span: slice) -> tuple[AffineStatistics, Moments]:
            sample = frames[span][::step].copy()
            shares = posteriors(gmm, sample, hmms.pdf[alignment[span][::step]])
            return AffineStatistics.of(gmm, sample, shares), Moments.of(sample, shares, len(gmm.weights))

        def counted() -> tuple[AffineStatistics, Moments]:
            spans = map(self.features.span_of, batches(self.features.bounds, step * _SAMPLE_FRAMES // 4))
            return _summed(self.workers.map(batch, spans))

        name = f"mllt{next(self._adaptations)}"
        rotation = self.team.keep(
            name, lambda: mllt(gmm, *_summed(self.team.gather(f"{name}-sums", counted)))
        )
        single = rotation.T.astype(np.float32)
        parts = (frames[first : first + _BATCH] for first in range(0, len(frames), _BATCH))
        self.workers.each(lambda part: np.copyto(part, part @ single), parts)
        self.projection = rotation @ self.projection
        return replace(gmm, means=gmm.means @ rotation.T)


def _summed(pairs: Iterable[tuple[AffineStatistics, Moments]]) -> tuple[AffineStatistics, Moments]:
    return reduce(lambda a, b: (a[0] + b[0], a[1] + b[1]), pairs)


@dataclass(frozen=True)
class Followed:
    """The backgrounds of the training audio."""

    transforms: Floats
    timeline: Ints
    per_speaker: bool


class SpeakerSpace(Space):
    """Learns an fMLLR transform for each speaker, on top of the fixed ones of any backgrounds."""

    def __init__(
        self,
        raw: Features,
        chosen: Ints,
        projection: Floats,
        workers: Workers,
        team: Team,
        backgrounds: Followed | None,
    ) -> None:
        super().__init__(raw, chosen, projection, workers, team)
        frames = self.unadapted.frames
        self._backgrounds = backgrounds or Followed(
            identity(len(projection))[None], np.zeros(len(frames), np.int8), False
        )
        if backgrounds:  # In place, as `features` is still `unadapted`.
            self._move(backgrounds.transforms, slice(0, len(frames)))
        self.features = replace(self.unadapted, frames=scratch(*frames.shape))
        self._transforms: dict[range, Floats] = {}

    def adapt(self, hmms: Hmms, gmm: Gmm, alignment: Ints, unadapted: Gmm | None = None) -> Gmm:
        under, speakers = self._backgrounds, self.features.by_speaker

        def estimate(adapter: SpeakerAdapter, own: range) -> Floats:
            span = self.features.span_of(own)
            heard = self.unadapted.frames[span], alignment[span], under.timeline[span]
            return adapter.estimate(*heard, self._transforms.get(own), unadapted)

        def estimate_all() -> dict[range, Floats]:
            adapter = SpeakerAdapter(hmms, gmm, len(under.transforms), refine=under.per_speaker)
            return dict(zip(speakers, self.workers.map(partial(estimate, adapter), speakers), strict=True))

        self._transforms = self.team.keep(f"fmllr{next(self._adaptations)}", estimate_all)
        self.workers.each(lambda own: self._move(self._transforms[own], self.features.span_of(own)), speakers)
        return gmm

    def _move(self, transforms: Floats, span: slice) -> None:
        for first in range(span.start, span.stop, _BATCH):
            part = slice(first, min(first + _BATCH, span.stop))
            timeline = self._backgrounds.timeline[part]
            self.features.frames[part] = apply_along(transforms, timeline, self.unadapted.frames[part])


def lda_statistics(
    raw: Features, chosen: Ints, bounds: Ints, classes: Ints, total: int, workers: Workers
) -> LdaStatistics:
    """Of spliced frames. `classes` has one below `total` per frame of the `chosen`, cut at `bounds`."""
    step = len(classes) // _SAMPLE_FRAMES + 1

    def batch(part: Ints) -> LdaStatistics:
        frames = np.concatenate([splice(raw[chosen[n]])[::step] for n in part])
        labels = np.concatenate([classes[bounds[n] : bounds[n + 1] : step] for n in part])
        return LdaStatistics.of(frames, labels, total)

    parts = np.array_split(np.arange(len(chosen)), min(16, len(chosen)))
    return reduce(add, workers.map(batch, parts))
