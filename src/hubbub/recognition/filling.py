"""Choosing, on dev, the filler and its cost."""

import logging
from collections.abc import Callable, Sequence

import numpy as np

from hubbub.backgrounds.settings import USUAL_SWITCH_COST
from hubbub.fillers.network import Filler
from hubbub.fillers.settings import Fillers
from hubbub.lang.vocabulary import Vocabulary
from hubbub.recognition.decoding import Split
from hubbub.recognition.passes import Decoder
from hubbub.recognition.switching import word_errors

log = logging.getLogger(__name__)

COSTS = (4.0, 0.0, 8.0)
"""The first wins a tie, and serves for adaptation."""
SAMPLE_FRAMES = 20_000


def choose_filler(
    settings: Fillers, decoder_with: Callable[[Filler], Decoder], dev: Sequence[Split], vocabulary: Vocabulary
) -> Filler:
    """The one with the fewest errors over all the conditions of `dev`."""
    costs, errors = COSTS if settings.cost is None else (settings.cost,), {}
    if settings.kind == "none" or len(costs) == len(settings.kinds) == 1:
        return Filler(settings.kind, costs[0])
    first = decoder_with(Filler(settings.kinds[0], costs[0]))
    adapted = [(split, *split.adapted(first, range(len(split.features)))) for split in dev]
    for kind in settings.kinds:
        for cost in costs:
            decoder = decoder_with(Filler(kind, cost))
            counts = []
            for split, speech, owners in adapted:
                sample = speech.features.spread(range(len(owners)), SAMPLE_FRAMES)
                paths = decoder.quick_paths(speech, sample, USUAL_SWITCH_COST)
                counts.append(
                    word_errors(paths, owners[sample], np.bincount(owners), split.utterances, vocabulary)
                )
            log.debug("%s at a cost of %g: errors %s", kind, cost, counts)
            errors[Filler(kind, cost)] = sum(counts)
    return min(errors, key=errors.__getitem__)
