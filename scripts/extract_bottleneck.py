"""Compute the features of an encoder front end, from its states and its spectral features."""

from functools import partial
from typing import TYPE_CHECKING, Any

from hubbub.corpus.manifests import read_utterances
from hubbub.frontend.bottleneck import BottleneckExtractor
from hubbub.frontend.extract import store_features, write_shard
from hubbub.frontend.extractor import Frames
from hubbub.frontend.features import Features
from hubbub.frontend.states import EncoderStates
from hubbub.plan.steps import ExtractBottleneck
from hubbub.runtime.job import Job
from hubbub.workers import Workers

if TYPE_CHECKING:
    snakemake: Any

job: Job[ExtractBottleneck] = snakemake.params.job
step = job.step
with job.running(snakemake.log[0]):
    extractor = BottleneckExtractor(step.frontend, step.network.folder)

    def extract(spectral: Features, states: EncoderStates, n: int) -> Frames:
        return extractor.joined(Frames(spectral[n], spectral.energy[spectral.span(n)]), states.read(n))

    for split in step.splits:
        spectral = Features.load(step.spectral.folder / split)
        states = EncoderStates.load(step.states.folder / split)
        extracted = Workers(snakemake.threads).map(partial(extract, spectral, states), range(len(spectral)))
        shard = write_shard(extracted, len(spectral), job.shard.file(split))
        store_features(
            read_utterances(step.manifests.folder, split), [shard], extractor.dim, step.folder / split
        )
