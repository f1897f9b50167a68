"""What the report is made from."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from hubbub.report.contest import Contest
from hubbub.report.page.charts import COLOURS, palette
from hubbub.report.settings import View
from hubbub.report.tables import Cell


@dataclass(frozen=True)
class Run:
    """A finished run's folders, and the scores that were read from them."""

    cells: Sequence[Cell]
    contests: Sequence[Contest]
    corpora: Mapping[str, Path]
    """The folder of each one's manifests."""
    stages: Mapping[tuple[str, str], Sequence[tuple[str, Path]]]
    """By corpus and system, the name and folder of each stage of training."""
    studies: Mapping[str, Sequence[View]]
    rates: Sequence[int] = ()
    """Of the front ends, in Hz."""

    def tests(self, corpus: str) -> Iterator[Contest]:
        """One for each condition that was decoded."""
        return (c for c in self.contests if (c.corpus, c.split) == (corpus, "test") and c.outcomes)

    def cell(self, contest: Contest, system: str) -> Cell:
        return self._cells[contest.corpus, system, contest.condition, contest.split]

    def ranked(self, test: Contest) -> list[str]:
        """The systems, best first on dev: a choice made on test would flatter the one that is shown."""
        place = test.corpus, test.condition, "dev"
        dev = next((c for c in self.contests if (c.corpus, c.condition, c.split) == place), test)
        errors = {system: outcome.counts.errors for system, outcome in dev.outcomes.items()}
        return sorted(test.outcomes, key=lambda system: ("oracle" in system, errors.get(system, math.inf)))

    def colours(self, shown: Collection[str]) -> dict[str, str]:
        """Where there are enough colours, a system keeps its own throughout."""
        colours = palette(self.systems if len(self.systems) <= COLOURS else list(shown))
        return {system: colours[system] for system in shown}

    @cached_property
    def systems(self) -> list[str]:
        return list(dict.fromkeys(cell.system for cell in self.cells))

    @cached_property
    def _cells(self) -> dict[tuple[str, str, str, str], Cell]:
        return {(cell.corpus, cell.system, cell.condition, cell.split): cell for cell in self.cells}
