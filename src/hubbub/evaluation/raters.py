"""Learning from the raters of the training speech.

A model fits the speech that it was trained on too well, faults and all. So the speakers are dealt into folds,
and the regressor sees each fold as models without it do.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hubbub.acoustic.model import AcousticModel
from hubbub.arrays import Floats, Ints
from hubbub.assessment.features import likelihood_features, network_features, pooled_states
from hubbub.assessment.gop import PhoneLikelihoods
from hubbub.assessment.rater_model import ADAPTED, STATES, UNADAPTED, RaterModel
from hubbub.assessment.raters import Rating, rating_of
from hubbub.assessment.regressor import ScoreRegressor
from hubbub.corpus.utterance import Utterance
from hubbub.errors import InputError
from hubbub.evaluation.rated import PERFECT, RATERS_ACCEPT, align_rated, lowest_of_words
from hubbub.evaluation.sets import EvaluationSet
from hubbub.frontend.extract import features_of
from hubbub.frontend.extractor import Frames
from hubbub.frontend.features import Features
from hubbub.inference.assessor import Assessor
from hubbub.inference.segmentation import segment
from hubbub.inference.system import TrainedSystem
from hubbub.lang.lexicon import Lexicon
from hubbub.network import Network
from hubbub.workers import Workers

FOLDS = 4
FEWEST_RATED = 100
FALSE_REJECTIONS = 0.02
"""The largest share of the words without a fault that the threshold may reject."""


class _Example(NamedTuple):
    number: int
    """Among the training utterances."""
    likelihoods: PhoneLikelihoods
    expert: Floats


@dataclass(frozen=True)
class RaterTraining:
    system: TrainedSystem
    utterances: Sequence[Utterance]
    raw: Features
    lexicon: Lexicon
    ratings: Mapping[str, Rating]
    workers: Workers

    @cached_property
    def folds(self) -> list[Ints]:
        """The numbers of the rated utterances. Speakers stay whole if there are enough."""
        rated = np.flatnonzero([bool(rating_of(utterance, self.ratings)) for utterance in self.utterances])
        speakers, dealt = np.unique(self.raw.speakers[rated], return_inverse=True)
        if len(speakers) < FOLDS:
            dealt = np.arange(len(rated))
        if len(rated) < FOLDS:
            raise _too_few()
        return [rated[dealt % FOLDS == fold] for fold in range(FOLDS)]

    def from_likelihoods(self, models: Iterable[AcousticModel]) -> RaterModel:
        """`models` has one for each fold. There is a regressor for speakers with a transform and without."""
        kinds = {UNADAPTED: False, ADAPTED: True} if self.system.uses_fmllr else {UNADAPTED: False}
        examples: dict[str, list[_Example]] = {name: [] for name in kinds}
        for fold, model in zip(self.folds, models, strict=True):
            for name, adapt in kinds.items():
                system = replace(
                    self.system, acoustic=model, decoding=replace(self.system.decoding, adapt=adapt)
                )
                examples[name] += self._examples(system, fold)
        return RaterModel(
            {
                name: _fit(found, [likelihood_features(each.likelihoods) for each in found])
                for name, found in examples.items()
            }
        )

    def from_states(self, read_states: Callable[[int], Floats]) -> RaterModel:
        """The acoustic model only aligns, as its network has heard every fold."""
        from hubbub.training.rater_network import RatedPhones, train_rater_network

        examples = self._examples(self.system, np.sort(np.concatenate(self.folds)))
        _require_enough(examples)
        phones = {
            n: RatedPhones(pooled_states(likelihoods, read_states(n)), likelihoods.sound, expert)
            for n, likelihoods, expert in examples
        }
        sound_count = examples[0].likelihoods.rivals.shape[1] - 1

        def train(held_out: set[int]) -> Network:
            heard = [each for n, each in phones.items() if n not in held_out]
            return train_rater_network(heard or list(phones.values()), sound_count, Workers())

        *without_fold, network = self.workers.map(
            train, [*(set(fold.tolist()) for fold in self.folds), set()]
        )
        network_of = {
            n: each for fold, each in zip(self.folds, without_fold, strict=True) for n in fold.tolist()
        }
        features = [
            network_features(likelihoods, network_of[n](phones[n].states)) for n, likelihoods, _ in examples
        ]
        return RaterModel({STATES: _fit(examples, features)}, network)

    def _examples(self, system: TrainedSystem, numbers: Ints) -> list[_Example]:
        raw = self.raw
        frames = [Frames(raw[n], raw.energy[raw.span(n)]) for n in numbers.tolist()]
        segments = segment(features_of(frames, raw.speakers[numbers]), system.extractor.settings)
        split = EvaluationSet([self.utterances[n] for n in numbers], segments)
        rated = align_rated(Assessor(system, self.workers), split, self.lexicon, self.ratings)
        return [
            _Example(n, each.likelihoods, each.expert)
            for n, each in zip(numbers.tolist(), rated, strict=True)
            if each.likelihoods and each.likelihoods.phones
        ]


def _fit(examples: Sequence[_Example], features: Sequence[Floats]) -> ScoreRegressor:
    """The threshold rejects as many words as the raters do, unless that takes too many without a fault."""
    _require_enough(examples)
    regressor = ScoreRegressor.fit(
        np.concatenate(features), np.concatenate([each.expert for each in examples])
    )
    pairs = zip(features, examples, strict=True)
    ours = np.concatenate([lowest_of_words(regressor(rows), each.likelihoods) for rows, each in pairs])
    theirs = np.concatenate([lowest_of_words(each.expert, each.likelihoods) for each in examples])
    threshold = np.quantile(ours, np.mean(theirs < RATERS_ACCEPT))
    if len(faultless := ours[theirs >= PERFECT]):
        threshold = min(threshold, np.quantile(faultless, FALSE_REJECTIONS))
    return replace(regressor, accept_from=round(float(threshold), 2))


def _require_enough(examples: Sequence[_Example]) -> None:
    if sum(len(each.expert) for each in examples) < FEWEST_RATED:
        raise _too_few()


def _too_few() -> InputError:
    return InputError(
        f"`phone_scores` rates under {FEWEST_RATED} phones or {FOLDS} utterances of the training set. "
        "Do its ids and phones match the corpus's?"
    )
