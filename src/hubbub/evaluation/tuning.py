"""Choosing on dev what shapes the search: the cost of a change of background, and the filler."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from hubbub.backgrounds.timeline import label_names, labelled_timeline
from hubbub.backgrounds.tracking import accuracy, confusion
from hubbub.evaluation.sets import EvaluationSet
from hubbub.fillers.graphs import Filler
from hubbub.fillers.settings import Fillers
from hubbub.inference.adaptation import AdaptedSpeech
from hubbub.inference.recogniser import Recogniser
from hubbub.inference.system import TrainedSystem
from hubbub.inference.words import WordDecoder
from hubbub.scoring.sclite import count_errors

log = logging.getLogger(__name__)

SWITCH_COSTS = (40.0, 20.0, 70.0, 10.0)
"""In log-likelihood. The first wins a tie."""
SWITCH_SAMPLE_FRAMES = 25_000
FILLER_COSTS = (4.0, 0.0, 8.0)
"""The first wins a tie, and serves for adaptation."""
FILLER_SAMPLE_FRAMES = 20_000


def tune_switch_cost(recogniser: Recogniser, dev: EvaluationSet, decoder: WordDecoder) -> TrainedSystem:
    """With the cost that tracks dev's labelled backgrounds best or, without labels, errs least in words."""
    system = recogniser.system
    names = system.backgrounds.names if system.backgrounds else ()
    speech = dev.adapted(recogniser)
    sample = speech.features.spread(range(len(dev.segments)), SWITCH_SAMPLE_FRAMES)
    truth = labelled_timeline(dev.utterances, dev.segments.utterance_bounds, names)[dev.segments.rows]
    has_labels = len(set(label_names(dev.utterances)) & set(names)) > 1

    def loss(candidate: TrainedSystem) -> float:
        switching = replace(speech, system=candidate)
        if not has_labels:
            return _word_errors(recogniser, switching, sample, dev, decoder)
        counts = np.zeros((len(names), len(names)), int)
        for n, path in zip(sample, recogniser.quick_paths(switching, sample), strict=True):
            if path:
                counts += confusion(truth[speech.features.span(n)], path.views, *counts.shape)
        return -accuracy(counts, names, names)

    candidates = (
        replace(system, tracking=replace(system.tracking, switch_cost=cost)) for cost in SWITCH_COSTS
    )
    return min(candidates, key=loss)


def tune_filler(
    settings: Fillers,
    recogniser_with: Callable[[Filler], Recogniser],
    dev: Sequence[EvaluationSet],
    decoder: WordDecoder,
) -> Filler:
    """The one with the fewest errors over all the conditions of `dev`."""
    costs = FILLER_COSTS if settings.cost is None else (settings.cost,)
    candidates = [Filler(kind, cost) for kind in settings.kinds for cost in costs]
    if settings.kind == "none" or len(candidates) == 1:
        return candidates[0]
    first = recogniser_with(candidates[0])
    adapted = [split.adapted(first) for split in dev]

    def errors(filler: Filler) -> int:
        recogniser = recogniser_with(filler)
        counts = []
        for split, speech in zip(dev, adapted, strict=True):
            sample = speech.features.spread(range(len(split.segments)), FILLER_SAMPLE_FRAMES)
            counts.append(_word_errors(recogniser, speech, sample, split, decoder))
        log.debug("%s at a cost of %g: errors %s", filler.kind, filler.cost, counts)
        return sum(counts)

    return min(candidates, key=errors)


def _word_errors(
    recogniser: Recogniser, speech: AdaptedSpeech, sample: range, split: EvaluationSet, decoder: WordDecoder
) -> int:
    """Of a quick pass over those segments of the `sample` that are whole utterances."""
    utterances = split.segments.utterance[sample]
    segment_counts = np.bincount(split.segments.utterance)
    pairs = [
        (split.utterances[n].words, decoder.text(path.words) if path else ())
        for n, path in zip(utterances, recogniser.quick_paths(speech, sample), strict=True)
        if segment_counts[n] == 1
    ]
    return sum(counts.errors for counts in count_errors(pairs))
