"""The memory and time to ask a cluster for, from the amount of speech and the size of the graphs."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from hubbub.corpus.manifests import manifest_paths
from hubbub.corpus.settings import SPLITS
from hubbub.plan.step import Step
from hubbub.plan.steps import Check, Extract, Language


@dataclass(frozen=True)
class Cost:
    """Megabytes or minutes."""

    fixed: float
    per_hour: float = 0
    """For each hour of the step's speech. Every member of a team lists all of it."""
    per_own_hour: float = 0
    """For each hour of one member's part."""
    per_graph_mb: float = 0
    """For each megabyte of the language models and graphs that the step reads."""

    def of(self, step: Step, attempt: int) -> int:
        """It doubles on each retry. What is not yet written counts as nothing."""
        speech = _hours(step) * (self.per_hour + self.per_own_hour / step.shards)
        return round((self.fixed + speech + self.per_graph_mb * _graph_mb(step)) * 2.0 ** (attempt - 1))


def _hours(step: Step, splits: tuple[str, ...] = ()) -> float:
    """Of the features that a step reads, or else of the speech that its first input stems from."""
    splits = splits or getattr(step, "splits", ())
    if isinstance(step, Check):
        manifests = (manifest_paths(step.folder, split)[1] for split in splits or SPLITS)
        return sum(map(_listed_hours, manifests)) if step.done.exists() else 0
    heard = [needed for needed in step.needs if isinstance(needed, Extract)]
    return sum(_hours(needed, splits) for needed in heard or step.needs[:1])


@cache
def _listed_hours(supervisions: Path) -> float:
    with supervisions.open("rb") as lines:
        return sum(float(json.loads(line)["duration"]) for line in lines) / 3600


def _graph_mb(step: Step) -> float:
    files = [file for needed in step.needs for file in needed.folder.glob("*.fst")]
    if isinstance(step, Language) and isinstance(step.lm, Path) and step.lm.is_file():
        files.append(step.lm)
    return sum(file.stat().st_size * (4 if file.suffix == ".gz" else 1) for file in files) / 1e6
