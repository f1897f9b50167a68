"""The kinds of step whose files are copied to results/, where names are readable."""

from dataclasses import dataclass, field
from pathlib import Path

from hubbub.conditions.settings import CLEAN
from hubbub.plan.step import Cost, Step
from hubbub.plan.steps import Assess, Augment, Check, Score, Spot, Train
from hubbub.report.settings import View
from hubbub.system import System


@dataclass(frozen=True, kw_only=True)
class ResultStep(Step):
    """Its folder is laid out as results/ is."""

    multithreaded = False

    @property
    def publication(self) -> Path:
        """Its name in the ledger of results/. A later step of this name takes its place."""
        return Path(self.rule, self.label)

    @property
    def folders(self) -> list[Path]:
        """Those under results/ that hold nothing of any other step."""
        return []


@dataclass(frozen=True, kw_only=True)
class Export(ResultStep):
    """Store one system's model for one corpus, and what it recognised."""

    memory, minutes = Cost(500), Cost(10)
    corpus: str
    name: str
    system: System
    scores: dict[str, Score]
    """By condition. The first is that of the model that is stored."""
    extras: tuple[Spot | Assess, ...] = ()
    """Each has a `metrics.json` for each split of the untouched audio."""

    @property
    def folders(self) -> list[Path]:
        return [Path(top, self.corpus, self.name) for top in ("models", "details")]

    @property
    def score(self) -> Score:
        return next(iter(self.scores.values()))

    @property
    def stages(self) -> list[Train]:
        """Without those that only gave an encoder's network its alignment."""
        lineage = self.score.lattices.model.lineage
        frontend = self.system.frontend
        return [step for step in lineage if all(each.frontend == frontend for each in step.features)]


@dataclass(frozen=True, kw_only=True)
class ScoreHypotheses(ResultStep):
    """Count the errors in another recogniser's output."""

    memory, minutes = Score.memory, Score.minutes
    corpus: Check
    name: str
    file: Path

    @property
    def folders(self) -> list[Path]:
        return [Path("details", self.corpus.name, self.name)]

    def scored(self, split: str) -> Path:
        """A split of which the file has nothing gets no such folder."""
        return self.folder / self.folders[0] / CLEAN / split


@dataclass(frozen=True, kw_only=True)
class Describe(ResultStep):
    """List a corpus's rejected utterances and, if it marks events, their rates."""

    memory, minutes = Cost(1000), Cost(60)
    corpus: Check
    training: dict[str, Check | Augment]
    """Its training manifests in each condition."""


@dataclass(frozen=True, kw_only=True)
class Tables(ResultStep):
    """Gather all scores into the tables and the report."""

    memory, minutes = Cost(2000), Cost(30)
    exports: tuple[Export, ...]
    rivals: tuple[ScoreHypotheses, ...]
    corpora: tuple[Check, ...]
    views: dict[str, list[View]]
    rates: tuple[int, ...]
    samples: int
    descriptions: tuple[Describe, ...]
    inputs: tuple[Path, ...] = field(compare=False)
    """All that the config names, which stays where it is when other results are set aside."""

    @property
    def publication(self) -> Path:
        return Path(self.rule)
