"""A system's experiments, with the folders in which the tables find their scores."""

from collections.abc import Iterator

from hubbub.conditions.settings import CLEAN
from hubbub.plan.results import Export, ScoreHypotheses
from hubbub.plan.steps import TESTED_SPLITS
from hubbub.report.tables import Experiment


def experiments_of(step: Export) -> Iterator[Experiment]:
    for condition in dict.fromkeys([*step.scores, *[CLEAN] * bool(step.extras)]):
        score = step.scores.get(condition)
        for split in TESTED_SPLITS:
            yield Experiment(
                step.corpus,
                step.name,
                condition,
                split,
                folder=score.folder / split if score else None,
                extras=tuple(extra.folder / split for extra in step.extras if condition == CLEAN),
                manifests=score.lattices.features.manifests.folder if score else None,
            )


def rival_experiments(step: ScoreHypotheses) -> Iterator[Experiment]:
    for split in TESTED_SPLITS:
        if step.scored(split).exists():
            yield Experiment(step.corpus.name, step.name, CLEAN, split, folder=step.scored(split))
