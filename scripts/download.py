"""Fetch an encoder, and convert it."""

import shutil
from typing import TYPE_CHECKING, Any

from hubbub.encoder.hub import GRAPH, fetch_encoder, stored_encoder
from hubbub.frontend.bottleneck import NETWORK
from hubbub.plan.steps import Download
from hubbub.runtime.job import Job

if TYPE_CHECKING:
    snakemake: Any

job: Job[Download] = snakemake.params.job
step = job.step
with job.running(snakemake.log[0]):
    if step.stored:
        card = stored_encoder(step.stored)
        shutil.copyfile(step.stored / NETWORK, step.folder / NETWORK)
    else:
        card = fetch_encoder(step.encoder, step.layers)
    card.write(step.folder)
    shutil.copyfile(card.graph, step.folder / GRAPH)  # A cluster's nodes may not see the user's cache.
