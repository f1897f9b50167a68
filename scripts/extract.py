"""Compute features."""

from typing import TYPE_CHECKING, Any

from hubbub.corpus.manifests import read_utterances
from hubbub.corpus.splits import speakers_of
from hubbub.frontend.extract import Part, Playback, compute_part, join_parts
from hubbub.plan.job import running
from hubbub.plan.steps import Extract
from hubbub.workers import Workers

if TYPE_CHECKING:
    snakemake: Any

step: Extract = snakemake.params.step
with running(step, snakemake.log[0], snakemake.params.get("member")) as team:
    splits = {split: read_utterances(step.manifests.folder, split) for split in step.splits}
    playback, workers = Playback(step.speed, step.through_rate), Workers(snakemake.threads)

    def compute(split: str) -> Part:
        own = speakers_of(team, splits[split])
        return compute_part(
            splits[split][own.start : own.stop], step.frontend, playback, team.file(split), workers
        )

    for split, *parts in zip(splits, *team.hand_in(lambda: list(map(compute, splits))), strict=True):
        join_parts(splits[split], parts, step.frontend, step.folder / split)
