"""Assessing a split of a corpus, and measuring the agreement with its raters."""

import math
import time
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hubbub.arrays import Flags, Floats
from hubbub.assessment.rater_model import RaterModel
from hubbub.assessment.raters import Rating
from hubbub.assessment.verdicts import Assessment, PronunciationJudge
from hubbub.evaluation.rated import PERFECT, RATERS_ACCEPT, RatedUtterance, align_rated, lowest_of_words
from hubbub.evaluation.sets import EvaluationSet
from hubbub.formats.tsv import Rows, write_tsv
from hubbub.frontend.states import EncoderStates
from hubbub.inference.assessor import Assessor
from hubbub.inference.system import TrainedSystem
from hubbub.lang.lexicon import Lexicon
from hubbub.lang.stress import base_phone
from hubbub.workers import Workers

_WHERE = ("utterance", "word_number", "word")
_PHONE_COLUMNS = (*_WHERE, "phone", "start", "end", "gop", "score", "heard", "expert")
_WORD_COLUMNS = (*_WHERE, "start", "end", "verdict", "heard", "near_miss", "expected", "score")


@dataclass(frozen=True)
class AssessmentEvaluation:
    system: TrainedSystem
    lexicon: Lexicon
    ratings: Mapping[str, Rating]
    raters: RaterModel | None
    vowels: Collection[str]
    workers: Workers

    def __call__(self, split: EvaluationSet, states: EncoderStates | None, folder: Path) -> dict[str, float]:
        """Write the tables of phones, words and extra sounds. Returns the metrics."""
        assessor = Assessor(self.system, self.workers)
        judge = PronunciationJudge(assessor.scorer.sounds, self.lexicon, self.raters)
        started = time.process_time()
        rated = align_rated(assessor, split, self.lexicon, self.ratings)
        verdicts = [
            judge(each.likelihoods, states.read(n) if states else None) if each.likelihoods else None
            for n, each in enumerate(rated)
        ]
        seconds = time.process_time() - started + (states.seconds if states else 0)
        metrics = _report(rated, verdicts, self.vowels, folder) | {"assess_rtf": seconds / split.seconds}
        if self.raters and any(each.rating for each in rated):
            metrics |= _agreement(rated, verdicts, self.raters.regressor(adapted=False).mean)
        return metrics


def _report(
    split: Sequence[RatedUtterance],
    verdicts: Sequence[Assessment | None],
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
    return metrics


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
            sounds = " ".join(w.heard), w.near_miss or "", " ".join(w.expected)
            score = "" if w.score is None else w.score
            yield rated.utterance.id, n, w.word, w.start, w.end, decision, *sounds, score


def _agreement(
    split: Sequence[RatedUtterance], verdicts: Sequence[Assessment | None], mean: float
) -> dict[str, float]:
    """Over all rated phones. One that did not align gets the training `mean`, or the mean raw score."""
    tables = []
    accepted: list[bool] = []
    lowest: list[float] = []
    for rated, verdict in zip(split, verdicts, strict=True):
        if rated.rating:
            tables.append(np.array([(score, mean, np.nan) for score in rated.rating.scores]))
        if rated.rating and rated.likelihoods and verdict and rated.likelihoods.phones:
            tables[-1][rated.likelihoods.places, 1:] = [
                (p.score, p.gop) for word in verdict.words for p in word.phones
            ]
            accepted += (word.accepted for word in verdict.words if word.phones)
            lowest += lowest_of_words(rated.expert, rated.likelihoods).tolist()
    expert, score, gop = np.concatenate(tables).T
    gop[np.isnan(gop)] = np.nan_to_num(gop).sum() / max(np.isfinite(gop).sum(), 1)
    ours = np.array(accepted, bool)
    theirs = np.array(lowest) >= RATERS_ACCEPT
    return {
        "phone_pcc": pearson(expert, score),
        "phone_pcc_rounded": pearson(np.floor(expert + 0.5), np.floor(score + 0.5)),
        "gop_pcc": pearson(expert, gop),
        "word_agreement": _percent(ours == theirs),
        "word_pcc": pearson(ours.astype(float), theirs.astype(float)),
        "faults_caught": _percent(~ours[~theirs]),
        "perfect_rejected": _percent(~ours[np.array(lowest) >= PERFECT]),
    }


def pearson(a: Floats, b: Floats) -> float:
    return float(np.corrcoef(a, b)[0, 1]) if len(a) and np.ptp(a) and np.ptp(b) else math.nan


def _percent(flags: Flags) -> float:
    return float(100 * flags.mean()) if len(flags) else math.nan
