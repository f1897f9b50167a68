"""All that a system has learnt from its raters."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from hubbub.arrays import Floats
from hubbub.assessment.features import likelihood_features, network_features, pooled_states
from hubbub.assessment.gop import PhoneLikelihoods
from hubbub.assessment.regressor import ScoreRegressor
from hubbub.network import Network

ADAPTED, UNADAPTED, STATES = "assessor.json", "assessor-unadapted.json", "assessor-states.json"
"""The regressors of likelihoods with an fMLLR transform and without one, and of the network's outputs."""
NETWORK = "assessor.net"
FILES = (ADAPTED, UNADAPTED, STATES, NETWORK)


@dataclass(frozen=True)
class RaterModel:
    regressors: Mapping[str, ScoreRegressor]
    """By file name."""
    network: Network | None = None
    """On an encoder's states. With it, the likelihoods serve only to align."""

    @classmethod
    def load(cls, folder: Path) -> "RaterModel | None":
        names = [name for name in (ADAPTED, UNADAPTED, STATES) if (folder / name).exists()]
        network = Network.load(folder / NETWORK) if STATES in names else None
        return cls({name: ScoreRegressor.load(folder / name) for name in names}, network) if names else None

    def save(self, folder: Path) -> None:
        for name, regressor in self.regressors.items():
            regressor.save(folder / name)
        if self.network:
            self.network.save(folder / NETWORK)

    def regressor(self, *, adapted: bool) -> ScoreRegressor:
        return self.regressors.get(ADAPTED if adapted else UNADAPTED) or next(iter(self.regressors.values()))

    def scores(self, likelihoods: PhoneLikelihoods, states: Floats | None) -> Floats:
        """For each phone. A model with a network needs the utterance's `states`."""
        if self.network:
            assert states is not None
            features = network_features(likelihoods, self.network(pooled_states(likelihoods, states)))
        else:
            features = likelihood_features(likelihoods)
        return self.regressor(adapted=likelihoods.adapted)(features)
