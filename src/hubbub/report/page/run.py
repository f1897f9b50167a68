"""What the report is made from."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from hubbub.report.comparison import SystemComparison, dev_error_rates
from hubbub.report.plots import COLOURS, palette
from hubbub.report.settings import View
from hubbub.report.tables import Experiment


@dataclass(frozen=True)
class RunResults:
    """A finished run's folders, and the scores that were read from them."""

    experiments: Sequence[Experiment]
    comparisons: Sequence[SystemComparison]
    corpora: Mapping[str, Path]
    """The folder of each one's manifests."""
    stages: Mapping[tuple[str, str], Sequence[tuple[str, Path]]]
    """By corpus and system, the name and folder of each stage of training."""
    studies: Mapping[str, Sequence[View]]
    rates: Sequence[int] = ()
    """Of the front ends, in Hz."""

    def tests(self, corpus: str) -> list[SystemComparison]:
        """One for each condition that was decoded."""
        return [c for c in self.comparisons if (c.corpus, c.split) == (corpus, "test") and c.scored_sets]

    def ranked(self, test: SystemComparison) -> list[Experiment]:
        """The systems, best first on dev: a choice made on test would flatter the one that is shown."""
        place = test.corpus, test.condition, test.split
        experiments = {
            experiment.system: experiment
            for experiment in self.experiments
            if (experiment.corpus, experiment.condition, experiment.split) == place
        }
        systems = dev_error_rates(test, self.comparisons).sort_values(kind="stable").index
        return [experiments[system] for system in sorted(systems, key=lambda system: "oracle" in system)]

    def colours(self, shown: Collection[str]) -> dict[str, str]:
        """Where there are enough colours, a system keeps the same one throughout."""
        systems = dict.fromkeys(experiment.system for experiment in self.experiments)
        colours = palette(systems if len(systems) <= len(COLOURS) else shown)
        return {system: colours[system] for system in shown}
