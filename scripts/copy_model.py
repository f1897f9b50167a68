"""Take a stored model in place of the stages of training."""

from typing import TYPE_CHECKING, Any

from hubbub.inference.stored import StoredModel
from hubbub.plan.steps import CopyModel
from hubbub.runtime.job import Job
from hubbub.training.trained import TrainedStage

if TYPE_CHECKING:
    snakemake: Any

job: Job[CopyModel] = snakemake.params.job
step = job.step
with job.running(snakemake.log[0]):
    system = StoredModel(step.stage.folder).system
    TrainedStage(system.acoustic).save(step.folder)
    if system.backgrounds:
        system.backgrounds.save(step.folder)
