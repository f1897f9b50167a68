"""A trained system: all that it takes to score the frames of a new speaker."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hubbub.acoustic.gmm import Gmm
from hubbub.acoustic.model import AcousticModel, Mixtures
from hubbub.adapt.mllr import RegressionTree
from hubbub.adapt.speaker import FmllrEstimator
from hubbub.arrays import Floats
from hubbub.backgrounds.settings import Backgrounds
from hubbub.backgrounds.transforms import BackgroundModel, observe
from hubbub.errors import InputError
from hubbub.frontend.bottleneck import load_extractor
from hubbub.frontend.extractor import FeatureExtractor
from hubbub.inference.settings import Decoding, SystemFiles
from hubbub.search.viterbi import Observations


class SpeakerTransform(NamedTuple):
    """What has been learnt of a speaker."""

    affine: Floats
    """[backgrounds, dim, dim + 1]: each background's transform, followed by any of the speaker's."""
    fmllr: Floats | None = None
    """The speaker's part of those."""
    group: str | None = None
    mllr: Floats | None = None
    """The transforms of the means."""
    slowness: float = 1.0
    """The time that they take for a phone, against the training speakers."""
    log_priors: Floats | float = 0.0
    """[backgrounds]: what each costs on every frame, by how seldom they have it."""

    @property
    def has_fmllr(self) -> bool:
        return self.fmllr is not None


@dataclass(frozen=True, eq=False)
class TrainedSystem:
    extractor: FeatureExtractor
    acoustic: AcousticModel
    decoding: Decoding = Decoding()
    backgrounds: BackgroundModel | None = None
    tracking: Backgrounds = Backgrounds()

    @classmethod
    def load(cls, files: SystemFiles) -> "TrainedSystem":
        system = cls(
            load_extractor(files.frontend, files.bottleneck),
            AcousticModel.load(files.model),
            files.decoding,
            BackgroundModel.load(files.backgrounds) if files.backgrounds else None,
            files.tracking,
        )
        if not files.rate:
            return system
        if not (narrowed := system.at_rate(files.rate)):
            raise InputError(
                f"`test_rate`: every feature of this model needs sound above {files.rate // 2} Hz."
            )
        return narrowed

    def at_rate(self, rate: int) -> "TrainedSystem | None":
        """Over only the features that audio at `rate` Hz holds. None if the model mixes them with others."""
        kept = self.extractor.rows_at_rate(self.acoustic.projection, rate)
        if self.backgrounds or not kept.any():
            return None
        return replace(self, acoustic=self.acoustic.marginal(kept))

    @property
    def uses_fmllr(self) -> bool:
        return bool(self.acoustic.alignment_gmm) if self.decoding.adapt is None else self.decoding.adapt

    @cached_property
    def speaker_independent(self) -> SpeakerTransform:
        return SpeakerTransform((self.backgrounds or BackgroundModel.none(self.acoustic.gmm.dim)).transforms)

    def observations(self, frames: Floats, transform: SpeakerTransform) -> Observations:
        """`frames` have been through the model's projection."""
        views = observe(frames, transform.affine, self.tracking.usual_switch_cost, self.tracking.switching)
        return views._replace(bonus=(views.bonus + transform.log_priors).astype(np.float32))

    def mixtures(self, group: str | None) -> Mixtures:
        return self.acoustic.mixtures if group is None else self.acoustic.groups[group]

    def gmm(self, transform: SpeakerTransform) -> Gmm:
        """Before any MLLR, which is slow to apply."""
        return self._gmm(transform.group, adapted=transform.has_fmllr)

    def gmm_with_mllr(self, transform: SpeakerTransform) -> Gmm:
        if transform.mllr is None:
            return self.gmm(transform)
        return self.regression_trees[transform.group].apply(transform.mllr)

    @cached_property
    def fmllr_estimators(self) -> dict[str | None, FmllrEstimator]:
        """By group."""
        hmms = self.acoustic.hmms
        count = len(self.speaker_independent.affine)
        return {
            group: FmllrEstimator(hmms, self.mixtures(group).gmm, count, refine=self.tracking.per_speaker)
            for group in (None, *self.acoustic.groups)
        }

    @cached_property
    def regression_trees(self) -> dict[str | None, RegressionTree]:
        """By group."""
        hmms = self.acoustic.hmms
        is_speech = np.isin(np.arange(hmms.pdf_count), hmms.pdf[hmms.is_speech])
        return {
            group: RegressionTree(self._gmm(group, adapted=self.uses_fmllr), is_speech)
            for group in (None, *self.acoustic.groups)
        }

    def _gmm(self, group: str | None, *, adapted: bool) -> Gmm:
        gmm, alignment_gmm = self.mixtures(group)
        return gmm if adapted else alignment_gmm or gmm
