"""Train the network on top of an encoder."""

import json
from typing import TYPE_CHECKING, Any

from hubbub.encoder.hub import EncoderCard
from hubbub.frontend.bottleneck import NETWORK
from hubbub.frontend.states import EncoderStates
from hubbub.plan.steps import TrainBottleneck
from hubbub.runtime.job import Job
from hubbub.training.bottleneck import train_bottleneck
from hubbub.training.data import TrainingSet
from hubbub.training.trained import TrainedStage
from hubbub.workers import Workers

if TYPE_CHECKING:
    snakemake: Any

job: Job[TrainBottleneck] = snakemake.params.job
step = job.step
with job.running(snakemake.log[0]):
    data = TrainingSet.load(step.model.sources, step.model.material)
    states = [EncoderStates.load(each.folder / "train") for each in step.states]
    aligned = TrainedStage.load(step.model.folder)
    network, curve = train_bottleneck(step.settings, data, states, aligned, Workers(snakemake.threads))
    network.save(step.folder / NETWORK)
    EncoderCard.read(step.states[0].encoder.folder).write(step.folder)
    (step.folder / "curve.json").write_text(json.dumps(curve))
