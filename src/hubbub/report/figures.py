"""The figures that follow from how hypotheses align with their transcripts."""

import math
import statistics
from collections.abc import Callable, Sequence

from hubbub.report.breakdown import Group, break_down
from hubbub.scoring.outcome import Scored


def word_figures(utterances: Sequence[Scored]) -> dict[str, float]:
    """In percent, and NaN where there is nothing to count. Accuracy and correctness are HTK's."""
    counts = Group("", tuple(utterances)).counts
    speakers = [100 - own.wer for group in break_down(utterances, "speaker") if (own := group.counts).words]
    flawless = sum(not utterance.alignment.strip("C") for utterance in utterances)
    return {
        "wer": counts.wer,
        "sub": _percent(counts.sub, counts.words),
        "del": _percent(counts.deleted, counts.words),
        "ins": _percent(counts.ins, counts.words),
        "accuracy": 100 - counts.wer,
        "correctness": 100 - _percent(counts.sub + counts.deleted, counts.words),
        "sentence_accuracy": _percent(flawless, len(utterances)),
        "speaker_deviation": statistics.stdev(speakers) if len(speakers) > 1 else math.nan,
    }


def _percent(part: int, whole: int) -> float:
    return 100 * part / whole if whole else math.nan


WORD_FIGURES = tuple(word_figures(()))
IN_WER_TABLE = ("wer", "sub", "del", "ins", "rtf")
"""The figures that wer.tsv gives, and metrics.tsv does not repeat."""
BEST: dict[str, Callable[[Sequence[float]], float]] = {
    "wer": min,
    "accuracy": max,
    "correctness": max,
    "sentence_accuracy": max,
}
"""The figures by which systems are ranked, and how the winner is found."""
