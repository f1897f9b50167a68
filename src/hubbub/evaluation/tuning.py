"""Choosing on dev what shapes the search: its LM weight, the cost of a change of background, the filler."""

import logging
import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from hubbub.backgrounds.timeline import label_names, labelled_timeline
from hubbub.backgrounds.tracking import accuracy, confusion
from hubbub.corpus.utterance import Utterance
from hubbub.evaluation.decoding import DecodedSet, decode
from hubbub.evaluation.sets import EvaluationSet
from hubbub.fillers.graphs import Filler
from hubbub.fillers.settings import Fillers
from hubbub.inference.adaptation import AdaptedSpeech
from hubbub.inference.recogniser import Recogniser
from hubbub.inference.system import TrainedSystem
from hubbub.inference.words import WordDecoder
from hubbub.lang.lexicon import Lexicon
from hubbub.scoring.sclite import count_errors
from hubbub.scoring.tuning import tune

log = logging.getLogger(__name__)

PILOT_SECONDS = 480
"""The first speakers of dev who have so much speech between them choose the weight of the search."""
TOLERANCE = 1.3
"""A change of the search's weight by less than this factor is not worth a second search."""
FEWEST_ERRORS = 50
"""Fewer say too little about the weight."""
SEARCH_WEIGHTS = (6.0, 40.0)
SWITCH_COSTS = (40.0, 20.0, 70.0, 10.0)
"""In log-likelihood. The first wins a tie."""
SWITCH_SAMPLE_FRAMES = 25_000
FILLER_COSTS = (4.0, 0.0, 8.0)
"""The first wins a tie, and serves for adaptation."""
FILLER_SAMPLE_FRAMES = 20_000


def pilot_of(dev: Sequence[Utterance]) -> range:
    """Whole speakers, so that their lattices are the same as in a search of all of dev."""
    seconds = 0.0
    for n, utterance in enumerate(dev):
        if seconds >= PILOT_SECONDS and utterance.speaker != dev[n - 1].speaker:
            return range(n)
        seconds += utterance.duration
    return range(len(dev))


def decode_pilot(
    recogniser: Recogniser,
    pilot: EvaluationSet,
    decoder: WordDecoder,
    path: Path,
    supervision: Lexicon | None,
) -> DecodedSet:
    """Leaves the recogniser with the weight to search at, and returns the lattices made with that."""
    decoded = decode(recogniser, pilot, path, supervision)
    settings = recogniser.system.decoding
    weight = settings.search_weight or _search_weight(pilot, decoded, decoder)
    if settings.search_weight or weight == decoded.search_weight:
        return decoded
    log.info("searching with an LM weight of %g", weight)
    recogniser.system = replace(recogniser.system, decoding=replace(settings, search_weight=weight))
    return decode(recogniser, pilot, path, supervision)


def _search_weight(pilot: EvaluationSet, decoded: DecodedSet, decoder: WordDecoder) -> float:
    """Halfway from the one that the pilot was `decoded` with to the best for its lattices, if that is far.

    A search at the best weight itself would drop words before their sound could speak for them.
    """
    references = [utterance.words for utterance in pilot.utterances]
    tuning = tune(references, partial(decoded.best_words, decoder), word_penalty=0.5)
    weight = round(math.sqrt(tuning.best.lm_weight * decoded.search_weight))
    is_near = 1 / TOLERANCE < weight / decoded.search_weight < TOLERANCE
    if is_near or tuning.grid[tuning.best].errors < FEWEST_ERRORS:
        return decoded.search_weight
    return float(np.clip(weight, *SEARCH_WEIGHTS))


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
                counts += confusion(truth[speech.features.span(n)], path.views, len(names), len(names))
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
