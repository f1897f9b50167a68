"""The LM weight and word penalty that Kaldi's scoring found best."""

import logging
import math
import re
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from hubbub.inference.settings import USUAL_WEIGHT, Decoding
from hubbub.scoring.tuning import Weights
from hubbub.search.graphs import WORD_COST
from hubbub.text.files import read_lines

log = logging.getLogger(__name__)

_KALDI_WORD_COST = math.log(2)
"""Kaldi's L charges each word for the choice between a pause and none."""


def choose_decoding(experiment: Path, lm_weight: float | None, word_penalty: float | None) -> Decoding:
    """The given weights are in Kaldi's terms, and take the place of the tuned ones."""
    tuned = tuned_weights(experiment)
    if not (tuned or lm_weight):
        log.warning("%s has no scores of a dev set, so the weights are not tuned.", experiment)
    fallback = tuned or Weights(USUAL_WEIGHT, 0.0)
    lm_weight = lm_weight or fallback.lm_weight
    word_penalty = fallback.word_penalty if word_penalty is None else word_penalty
    log.info("Weights: --lm-weight %g --word-penalty %g.", lm_weight, word_penalty)
    # The weights were tuned for Kaldi's decoding, which has no MLLR and ignores the speaking rate.
    return Decoding(
        mllr=False,
        speaking_rate=False,
        lm_weight=lm_weight,
        word_penalty=word_penalty + _KALDI_WORD_COST - WORD_COST,
    )


def tuned_weights(experiment: Path) -> Weights | None:
    """Of least mean WER in the decoding folders with `dev` in their name, less those of a first pass."""
    rates = defaultdict(list)
    for path in sorted(experiment.glob("*dev*/wer_*")):
        named = re.fullmatch(r"wer_([1-9][0-9]?)(?:_(-?[0-9](?:\.[0-9]+)?))?", path.name)
        if named and path.parent.suffix != ".si":
            for _, line in read_lines(path):
                if rate := re.match(r"%WER ([0-9]+\.[0-9]+)", line):
                    rates[Weights(float(named[1]), float(named[2] or 0))].append(float(rate[1]))
    # Weights that only some folders tried would be judged on other speech.
    return min(rates, key=lambda weights: (-len(rates[weights]), fmean(rates[weights])), default=None)
