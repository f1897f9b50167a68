"""Learn the transforms of the backgrounds."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from hubbub.acoustic.model import AcousticModel
from hubbub.backgrounds.seeds import seed_timeline
from hubbub.backgrounds.timeline import at_speed, with_labels
from hubbub.plan.steps import TrainBackgrounds
from hubbub.runtime.job import Job
from hubbub.training.backgrounds import learn_backgrounds
from hubbub.training.data import TrainingSet
from hubbub.workers import Workers

if TYPE_CHECKING:
    snakemake: Any

job: Job[TrainBackgrounds] = snakemake.params.job
step = job.step
with job.running(snakemake.log[0]):
    data = TrainingSet.load(step.sources, step.model.material)
    model = AcousticModel.load(step.model.folder)
    labelled = with_labels(data.utterances, step.settings, step.lexicons[0].manifests.settings.encoding)
    sounds = replace(data.features, frames=data.features.frames[:, data.extractor.local_columns])
    seeds = seed_timeline(list(map(at_speed, labelled, data.speeds)), sounds, step.settings)
    backgrounds, timeline = learn_backgrounds(model, data, seeds, step.settings, Workers(snakemake.threads))
    backgrounds.save(step.folder)
    np.save(step.folder / "timeline.npy", timeline)
