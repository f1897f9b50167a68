"""Compute features."""

from typing import TYPE_CHECKING, Any

from hubbub.corpus.manifests import read_utterances
from hubbub.frontend.extract import FeatureShard, Playback, extract, store_features, write_shard
from hubbub.frontend.spectral import SpectralExtractor
from hubbub.plan.steps import Extract
from hubbub.runtime.job import Job
from hubbub.workers import Workers

if TYPE_CHECKING:
    snakemake: Any

job: Job[Extract] = snakemake.params.job
step = job.step
with job.running(snakemake.log[0]):
    extractor = SpectralExtractor(step.frontend)
    playback = Playback(step.speed, step.through_rate)
    splits = {split: read_utterances(step.manifests.folder, split) for split in step.splits}

    def extract_shard(split: str) -> FeatureShard:
        utterances = [splits[split][n] for n in job.shard.speakers(splits[split])]
        extracted = Workers(snakemake.threads).map(
            lambda each: extract(extractor, each, playback), utterances
        )
        return write_shard(extracted, len(utterances), job.shard.file(split))

    shards = job.shard.gather(lambda: {split: extract_shard(split) for split in splits})
    for split, utterances in splits.items():
        store_features(utterances, [shard[split] for shard in shards], extractor.dim, step.folder / split)
