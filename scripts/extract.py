"""Compute features."""

from typing import TYPE_CHECKING, Any

from hubbub.corpus.manifests import read_utterances
from hubbub.frontend.extract import extract
from hubbub.plan.job import running
from hubbub.plan.steps import Extract
from hubbub.workers import Workers

if TYPE_CHECKING:
    snakemake: Any

step: Extract = snakemake.params.step
with running(step, snakemake.log[0]):
    for split in step.splits:
        utterances = read_utterances(step.manifests.folder, split)
        extract(utterances, step.frontend, step.folder / split, Workers(snakemake.threads))
