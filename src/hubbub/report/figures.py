"""The figures of a set of scored utterances. Each function gives some columns of a table's row."""

import math
import statistics
from collections.abc import Sequence

from hubbub.report.breakdown import group_by
from hubbub.scoring.bootstrap import interval
from hubbub.scoring.errors import percent
from hubbub.scoring.scored_set import ScoredUtterance, character_errors, oov_errors, word_errors


def error_counts(utterances: Sequence[ScoredUtterance]) -> dict[str, float]:
    counts = word_errors(utterances)
    return {
        "speakers": len({utterance.speaker for utterance in utterances}),
        "utterances": len(utterances),
        "words": counts.words,
        "sub": counts.sub,
        "del": counts.deleted,
        "ins": counts.ins,
        "wer": counts.wer,
    }


def error_rates(utterances: Sequence[ScoredUtterance]) -> dict[str, float]:
    """In percent, and NaN where there is nothing to count. Accuracy and correctness are HTK's."""
    counts = word_errors(utterances)
    speakers = map(word_errors, group_by(utterances, "speaker").values())
    accuracies = [100 - speaker.wer for speaker in speakers if speaker.words]
    unknown = oov_errors(utterances)
    return {
        "wer": counts.wer,
        "cer": character_errors(utterances).wer,
        "oov": percent(unknown.words, counts.words) if unknown else math.nan,
        "sub": percent(counts.sub, counts.words),
        "del": percent(counts.deleted, counts.words),
        "ins": percent(counts.ins, counts.words),
        "accuracy": 100 - counts.wer,
        "correctness": 100 - percent(counts.sub + counts.deleted, counts.words),
        "sentence_accuracy": percent(sum(not u.counts.errors for u in utterances), len(utterances)),
        "speaker_deviation": statistics.stdev(accuracies) if len(accuracies) > 1 else math.nan,
    }


def confidence_interval(utterances: Sequence[ScoredUtterance]) -> dict[str, float]:
    low, high = interval(utterance.counts for utterance in utterances)
    return {"ci_low": low, "ci_high": high}
