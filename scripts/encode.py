"""Compute an encoder's states."""

from typing import TYPE_CHECKING, Any

from hubbub.corpus.manifests import read_utterances
from hubbub.encoder.hub import GRAPH
from hubbub.encoder.session import EncoderSession
from hubbub.frontend.extract import Playback
from hubbub.frontend.states import StateShard, encode_shard, store_states
from hubbub.plan.steps import Encode
from hubbub.runtime.job import Job
from hubbub.workers import Workers

if TYPE_CHECKING:
    snakemake: Any

job: Job[Encode] = snakemake.params.job
step = job.step
with job.running(snakemake.log[0]):
    session = EncoderSession(step.encoder.folder / GRAPH)
    playback = Playback(step.speed, step.through_rate)

    def encode(split: str) -> StateShard:
        utterances = read_utterances(step.manifests.folder, split)
        share = [utterances[n] for n in job.shard.speakers(utterances)]
        return encode_shard(session, share, playback, job.shard.file(split), Workers(snakemake.threads))

    shards = job.shard.gather(lambda: {split: encode(split) for split in step.splits})
    for split in step.splits:
        store_states([shard[split] for shard in shards], step.folder / split)
