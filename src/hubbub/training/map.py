"""Maximum a posteriori adaptation of the mixtures: to a new corpus, or to each group of speakers."""

from dataclasses import replace
from functools import partial

import numpy as np

from hubbub.acoustic.gmm import Gmm
from hubbub.acoustic.model import AcousticModel, Mixtures
from hubbub.acoustic.statistics import Moments
from hubbub.acoustic.update import from_moments
from hubbub.arrays import Flags, Ints
from hubbub.training.em import count
from hubbub.training.schedule import MAP_ITERATIONS
from hubbub.training.spaces import Space

PRIOR_FRAMES = 20.0
"""The weight of what an average Gaussian was before."""


def adapt_mixtures(
    model: AcousticModel, space: Space, alignment: Ints, groups: dict[str, Flags] | None
) -> AcousticModel:
    """`groups` marks the utterances of each. Without them, the model's own mixtures are adapted."""
    members = groups or {"": np.ones(len(space.features), bool)}
    priors, pdfs = Mixtures(model.gmm, model.unadapted), model.hmms.pdf[alignment]

    def counted(current: dict[str, Mixtures]) -> np.ndarray:
        """[groups, adapted and unadapted] of Moments, which add."""
        table = np.empty((len(members), 1 + bool(model.unadapted)), object)
        for row, (name, own) in zip(table, members.items(), strict=True):
            kept = np.where(np.repeat(own, np.diff(space.features.bounds)), pdfs, -1)
            for n, features in enumerate((space.features, space.unadapted)[: len(row)]):
                row[n] = count(current[name].gmm, space.features, features, kept, space.workers)
        return table

    adapted = dict.fromkeys(members, priors)
    for iteration in range(MAP_ITERATIONS):
        table = space.team.total(f"map{iteration}", partial(counted, adapted))
        adapted = {
            name: Mixtures(_adapted(model.gmm, row[0]), model.unadapted and _adapted(model.unadapted, row[1]))
            for name, row in zip(members, table, strict=True)
        }
    if groups:
        return replace(model, groups=adapted)
    return replace(model, gmm=adapted[""].gmm, unadapted=adapted[""].unadapted, groups={})


def _adapted(prior: Gmm, moments: Moments) -> Gmm:
    imagined = PRIOR_FRAMES * prior.weights * np.diff(prior.bounds)[prior.pdf]
    return from_moments(prior, moments + Moments.drawn_from(prior, imagined))
