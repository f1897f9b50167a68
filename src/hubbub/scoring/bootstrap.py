"""Confidence intervals for the word error rate."""

import math
from collections import Counter
from collections.abc import Iterable

import numpy as np

from hubbub.scoring.errors import ErrorCounts

REPLICATES = 2000
MIN_UTTERANCES = 10
"""With ten, the 95% interval holds the true rate about 90% of the time; with five 83%, and with two 50%."""


def interval(utterances: Iterable[ErrorCounts], seed: int = 0) -> tuple[float, float]:
    """The 95% percentile interval of the WER, in percent, over test sets redrawn with replacement.

    The order of the utterances has no effect. Both ends are NaN where too few utterances have words, and
    where the redrawn sets do not vary, as when there is no error.
    """
    # Utterances with equal counts are interchangeable, so a replicate only draws how many of each kind.
    kinds = sorted(Counter((counts.errors, counts.words) for counts in utterances).items())
    if sum(size for (_, words), size in kinds if words) < MIN_UTTERANCES:
        return math.nan, math.nan
    sizes = np.array([size for _, size in kinds])
    drawn = np.random.default_rng(seed).multinomial(sizes.sum(), sizes / sizes.sum(), REPLICATES)
    errors, words = (drawn @ np.array([kind for kind, _ in kinds])).T
    low, high = np.percentile(100 * errors[words > 0] / words[words > 0], [2.5, 97.5])
    return (float(low), float(high)) if low < high else (math.nan, math.nan)
