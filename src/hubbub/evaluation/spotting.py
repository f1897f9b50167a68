"""Spotting keywords in dev and test, at thresholds that are set on dev."""

import json
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from hubbub.corpus.utterance import Utterance
from hubbub.evaluation.sets import EvaluationSet
from hubbub.inference.spotter import Spotter
from hubbub.inference.system import TrainedSystem
from hubbub.lang.lexicon import Lexicon
from hubbub.spotting.fom import SpottingResult, SpottingThresholds, report_spotting
from hubbub.spotting.network import Hit
from hubbub.workers import Workers


class SpottingEvaluation:
    def __init__(self, system: TrainedSystem, keywords: Lexicon, filler: str, workers: Workers) -> None:
        self._keywords = keywords.entries
        self._spotter = Spotter(system, keywords, filler, workers)
        unadapted = replace(system, decoding=replace(system.decoding, adapt=False))
        self._unadapted = Spotter(unadapted, keywords, filler, workers) if system.uses_fmllr else None
        self._thresholds: SpottingThresholds | None = None

    def __call__(
        self, split: EvaluationSet, reference: Sequence[Utterance], from_lattices: Path, folder: Path
    ) -> dict[str, float]:
        """The first call must be for dev. `reference` has the times of the words."""
        started = time.process_time()
        network = SpottingResult.of(reference, self._spotter(split.segments), self._keywords)
        seconds = time.process_time() - started
        if not self._thresholds:
            unadapted = self._unadapted and SpottingResult.of(
                reference, self._unadapted(split.segments), self._keywords
            )
            self._thresholds = SpottingThresholds(network.threshold, (unadapted or network).threshold)
        hits = [[Hit(*hit) for hit in each] for each in json.loads(from_lattices.read_text())]
        lattice = SpottingResult.of(reference, hits, self._keywords)
        metrics = report_spotting(reference, network, lattice, self._thresholds, folder)
        return metrics | {"spot_rtf": seconds / 3600 / network.hours}
