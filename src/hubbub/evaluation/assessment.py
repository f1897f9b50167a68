"""Assessing a split of a corpus: learning from its raters, and measuring the agreement with them."""

import math
import time
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from hubbub.arrays import Floats
from hubbub.assessment.gop import PhoneLikelihoods, PromptWord, make_prompt
from hubbub.assessment.raters import Rating, assign_to_words, rating_of
from hubbub.assessment.regressor import ScoreRegressor, regressor_features
from hubbub.assessment.verdicts import Assessment, PronunciationJudge
from hubbub.corpus.utterance import Utterance
from hubbub.errors import InputError
from hubbub.evaluation.sets import EvaluationSet
from hubbub.formats.tsv import Rows, write_tsv
from hubbub.inference.assessor import Assessor
from hubbub.inference.system import TrainedSystem
from hubbub.lang.lexicon import Lexicon
from hubbub.lang.stress import base_phone
from hubbub.workers import Workers

RATERS_ACCEPT = 1.0
"""Raters accept a word if none of its phones scores less."""
FEWEST_RATED = 100
_WHERE = ("utterance", "word_number", "word")
_PHONE_COLUMNS = (*_WHERE, "phone", "start", "end", "gop", "score", "heard", "expert")
_WORD_COLUMNS = (*_WHERE, "start", "end", "verdict", "heard", "near_miss")


@dataclass(frozen=True)
class RatedUtterance:
    utterance: Utterance
    rating: Rating | None
    likelihoods: PhoneLikelihoods | None

    @property
    def expert(self) -> Floats:
        """The raters' score for each aligned phone, or NaN."""
        places = self.likelihoods.places if self.likelihoods else np.zeros(0, int)
        return np.array(self.rating.scores)[places] if self.rating else np.full(len(places), np.nan)


@dataclass(frozen=True)
class AssessmentEvaluation:
    system: TrainedSystem
    lexicon: Lexicon
    ratings: dict[str, Rating]
    workers: Workers

    def fit_regressors(self, training: EvaluationSet) -> dict[bool, ScoreRegressor]:
        """For speakers with a transform, if the model learns any, and for those without."""
        regressors = {}
        for adapted in {self.system.uses_fmllr, False}:
            system = replace(self.system, decoding=replace(self.system.decoding, adapt=adapted))
            regressors[adapted] = fit_regressor(self._measure(Assessor(system, self.workers), training))
        return regressors

    def __call__(
        self,
        split: EvaluationSet,
        regressors: Mapping[bool, ScoreRegressor],
        vowels: Collection[str],
        folder: Path,
    ) -> dict[str, float]:
        """Write the tables of phones, words and extra sounds. Returns the metrics."""
        assessor = Assessor(self.system, self.workers)
        judge = PronunciationJudge(assessor.scorer.sounds, self.lexicon, regressors)
        started = time.process_time()
        rated = self._measure(assessor, split)
        verdicts = [judge(each.likelihoods) if each.likelihoods else None for each in rated]
        speed = {"assess_rtf": (time.process_time() - started) / split.seconds}
        return _report(rated, verdicts, regressors.get(False), vowels, folder) | speed

    def _measure(self, assessor: Assessor, split: EvaluationSet) -> list[RatedUtterance]:
        """An utterance with a rating is aligned to the phones that were rated."""
        ratings = [rating_of(utterance, self.ratings) for utterance in split.utterances]
        prompts = [make_prompt(utterance.words, self.lexicon) for utterance in split.utterances]
        for prompt, rating in zip(prompts, ratings, strict=True):
            if rating:
                runs = assign_to_words(rating.phones, [word.pronunciations for word in prompt])
                prompt[:] = [PromptWord(w.word, (run,)) for w, run in zip(prompt, runs, strict=True) if run]
        return list(map(RatedUtterance, split.utterances, ratings, assessor(split.segments, prompts)))


def fit_regressor(training: Sequence[RatedUtterance]) -> ScoreRegressor:
    """The threshold for words is set so that as many are rejected as the raters reject."""
    rated = [
        (r.likelihoods, r.expert) for r in training if r.rating and r.likelihoods and r.likelihoods.phones
    ]
    if sum(len(expert) for _, expert in rated) < FEWEST_RATED:
        raise InputError(
            f"`phone_scores` rates under {FEWEST_RATED} phones of the training set that the model knows. "
            "Do its ids and phones match the corpus's?"
        )
    features = [regressor_features(likelihoods) for likelihoods, _ in rated]
    regressor = ScoreRegressor.fit(np.concatenate(features), np.concatenate([expert for _, expert in rated]))
    ours = np.concatenate(
        [
            _lowest(regressor(rows), likelihoods)
            for rows, (likelihoods, _) in zip(features, rated, strict=True)
        ]
    )
    theirs = np.concatenate([_lowest(expert, likelihoods) for likelihoods, expert in rated])
    return replace(regressor, accept_from=float(np.quantile(ours, np.mean(theirs < RATERS_ACCEPT))))


def _report(
    split: Sequence[RatedUtterance],
    verdicts: Sequence[Assessment | None],
    regressor: ScoreRegressor | None,
    vowels: Collection[str],
    folder: Path,
) -> dict[str, float]:
    judged = [(rated, verdict) for rated, verdict in zip(split, verdicts, strict=True) if verdict]
    write_tsv(folder / "phones.tsv", _PHONE_COLUMNS, _phone_rows(judged))
    write_tsv(folder / "words.tsv", _WORD_COLUMNS, _word_rows(judged))
    extras = ((rated.utterance.id, *mark) for rated, verdict in judged for mark in verdict.extras)
    write_tsv(folder / "extras.tsv", ("utterance", "phone", "start", "end"), extras)
    words = [word for _, verdict in judged for word in verdict.words]
    counts = Counter(
        (base_phone(p.phone) in vowels, p.heard == base_phone(p.phone)) for word in words for p in word.phones
    )
    metrics = {
        f"per_{name}": 100 * counts[kind, False] / max(counts[kind, False] + counts[kind, True], 1)
        for name, kind in (("vowels", True), ("consonants", False))
    }
    metrics["words_accepted"] = 100 * sum(word.accepted for word in words) / max(len(words), 1)
    return metrics | (
        _agreement(split, verdicts, regressor) if regressor and any(r.rating for r in split) else {}
    )


def _phone_rows(judged: Sequence[tuple[RatedUtterance, Assessment]]) -> Rows:
    for rated, verdict in judged:
        phones = ((n, word.word, phone) for n, word in enumerate(verdict.words, 1) for phone in word.phones)
        for (n, word, p), expert in zip(phones, rated.expert.tolist(), strict=True):
            score = "" if p.score is None else p.score
            yield rated.utterance.id, n, word, p.phone, p.start, p.end, p.gop, score, p.heard, expert


def _word_rows(judged: Sequence[tuple[RatedUtterance, Assessment]]) -> Rows:
    for rated, verdict in judged:
        for n, w in enumerate(verdict.words, 1):
            decision = "accept" if w.accepted else "reject"
            phones = " ".join(w.heard)
            yield rated.utterance.id, n, w.word, w.start, w.end, decision, phones, w.near_miss or ""


def _agreement(
    split: Sequence[RatedUtterance], verdicts: Sequence[Assessment | None], regressor: ScoreRegressor
) -> dict[str, float]:
    """Over all rated phones. One that did not align gets the training mean, or the mean raw score."""
    tables = []
    words = Counter[tuple[bool, bool]]()
    for rated, verdict in zip(split, verdicts, strict=True):
        if rated.rating:
            tables.append(np.array([(score, regressor.mean, np.nan) for score in rated.rating.scores]))
        if rated.rating and rated.likelihoods and verdict and rated.likelihoods.phones:
            tables[-1][rated.likelihoods.places, 1:] = [
                (p.score, p.gop) for word in verdict.words for p in word.phones
            ]
            theirs = (_lowest(rated.expert, rated.likelihoods) >= RATERS_ACCEPT).tolist()
            words.update(zip((word.accepted for word in verdict.words if word.phones), theirs, strict=True))
    expert, score, gop = np.concatenate(tables).T
    gop[np.isnan(gop)] = np.nan_to_num(gop).sum() / max(np.isfinite(gop).sum(), 1)
    accepted, raters_accepted = np.array(list(words.elements()), float).reshape(-1, 2).T
    return {
        "phone_pcc": pearson(expert, score),
        "phone_pcc_rounded": pearson(np.floor(expert + 0.5), np.floor(score + 0.5)),
        "gop_pcc": pearson(expert, gop),
        "word_agreement": 100 * (words[True, True] + words[False, False]) / max(words.total(), 1),
        "word_pcc": pearson(accepted, raters_accepted),
    }


def pearson(a: Floats, b: Floats) -> float:
    return float(np.corrcoef(a, b)[0, 1]) if len(a) and np.ptp(a) and np.ptp(b) else math.nan


def _lowest(scores: Floats, likelihoods: PhoneLikelihoods) -> Floats:
    """Of each word's phones."""
    return np.minimum.reduceat(scores, np.flatnonzero(np.diff(likelihoods.word, prepend=-1)))
