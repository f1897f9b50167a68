"""The memory and time to ask a cluster for, from the amount of speech and the size of the graphs."""

import json
from functools import cache
from pathlib import Path

from hubbub.corpus.manifests import manifest_paths
from hubbub.corpus.settings import SPLITS
from hubbub.plan.step import Cost, Step
from hubbub.plan.steps import Check, Extract, Language


def estimate(cost: Cost, step: Step, attempt: int) -> int:
    """It doubles on each retry. What is not yet written counts as nothing."""
    speech = _hours(step) * (cost.per_hour + cost.per_shard_hour / step.shards)
    return round((cost.fixed + speech + cost.per_graph_mb * _graph_mb(step)) * 2.0 ** (attempt - 1))


def _hours(step: Step, splits: tuple[str, ...] = ()) -> float:
    """Of the features that a step reads, or else of the speech that its first input stems from."""
    splits = splits or step.splits_read or ()
    if isinstance(step, Check):
        manifests = (manifest_paths(step.folder, split)[1] for split in splits or SPLITS)
        return sum(_listed_hours(path.absolute()) for path in manifests if path.exists())
    features = [needed for needed in step.needs if isinstance(needed, Extract)]
    return sum(_hours(needed, splits) for needed in features or step.needs[:1])


@cache
def _listed_hours(supervisions: Path) -> float:
    with supervisions.open("rb") as lines:
        return sum(float(json.loads(line)["duration"]) for line in lines if line.endswith(b"\n")) / 3600


def _graph_mb(step: Step) -> float:
    files = [file for needed in step.needs for file in needed.folder.glob("*.fst")]
    if isinstance(step, Language) and isinstance(step.lm, Path) and step.lm.is_file():
        files.append(step.lm)
    return sum(file.stat().st_size * (4 if file.suffix == ".gz" else 1) for file in files) / 1e6
