"""Spotting keywords in dev and test, at thresholds that are set on dev."""

import json
import time
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from hubbub.corpus.utterance import Utterance
from hubbub.evaluation.sets import EvaluationSet
from hubbub.inference.spotter import Spotter
from hubbub.inference.system import TrainedSystem
from hubbub.lang.lexicon import Lexicon
from hubbub.spotting.combination import combine, within_vocabulary
from hubbub.spotting.fom import SpottingResult, SpottingThresholds, report_spotting
from hubbub.spotting.network import Hit
from hubbub.workers import Workers


class SpottingEvaluation:
    def __init__(
        self,
        system: TrainedSystem,
        keywords: Lexicon,
        vocabulary: Collection[str],
        filler: str,
        workers: Workers,
    ) -> None:
        self._keywords = keywords.entries
        self._known = within_vocabulary(keywords.entries, vocabulary)
        self._spotter = Spotter(system, keywords, filler, workers)
        unadapted = replace(system, decoding=replace(system.decoding, adapt=False))
        self._unadapted = Spotter(unadapted, keywords, filler, workers) if system.uses_fmllr else None
        self._tuned: dict[str, float] = {}

    def __call__(
        self, split: EvaluationSet, reference: Sequence[Utterance], from_lattices: Path, folder: Path
    ) -> dict[str, float]:
        """The first call must be for dev. `reference` has the times of the words."""
        judge = partial(SpottingResult.of, reference, keywords=self._keywords)
        started = time.process_time()
        in_network = self._spotter(split.segments)
        seconds = time.process_time() - started
        in_lattices = [[Hit(*hit) for hit in each] for each in json.loads(from_lattices.read_text())]
        both = list(map(partial(combine, known=self._known), in_network, in_lattices))
        methods = {"combined": judge(both), "network": judge(in_network), "lattice": judge(in_lattices)}
        report_spotting(reference, methods, folder)
        if not self._tuned:
            unadapted = judge(self._unadapted(split.segments)) if self._unadapted else methods["network"]
            self._tuned = {
                "combined_spot_threshold": methods["combined"].threshold,
                "spot_threshold": methods["network"].threshold,
                "unadapted_spot_threshold": unadapted.threshold,
            }
        threshold = self._tuned["combined_spot_threshold"]
        metrics = {
            "fom": methods["combined"].fom,
            "fom_network": methods["network"].fom,
            "fom_lattice": methods["lattice"].fom,
            **methods["combined"].at(SpottingThresholds(threshold, threshold)),
            "spot_rtf": seconds / split.seconds,
        }
        unknown = {keyword for keyword in self._keywords.keys() - self._known if not keyword.startswith("/")}
        for name, keywords in {"fom_known": self._known, "fom_oov": unknown}.items() if unknown else ():
            metrics[name] = SpottingResult.of(reference, both, keywords).fom
        return metrics | self._tuned
