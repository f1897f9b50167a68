"""Train one stage."""

from typing import TYPE_CHECKING, Any

from hubbub.lang.lexicon import load_lexicon
from hubbub.plan.steps import Train
from hubbub.runtime.job import Job
from hubbub.training.data import TrainingSet
from hubbub.training.settings import Stage, Stored
from hubbub.training.stages import first_state, passes_of, result_of
from hubbub.training.state import BackgroundTimeline, TrainingSpeech
from hubbub.training.trained import TrainedStage
from hubbub.workers import Workers

if TYPE_CHECKING:
    snakemake: Any

job: Job[Train] = snakemake.params.job
step = job.step
with job.running(snakemake.log[0]):
    assert not isinstance(step.stage, Stored)
    data = TrainingSet.load(step.sources, step.material)
    backgrounds = (
        BackgroundTimeline.load(step.backgrounds.folder, step.per_speaker) if step.backgrounds else None
    )
    keywords = {word for each in step.keywords for word in load_lexicon(each.folder / "lexicon.txt").entries}
    shard = job.shard
    speech = TrainingSpeech(
        data, Workers(snakemake.threads), data.share(shard.number, shard.count), backgrounds, keywords
    )
    state = first_state(speech, TrainedStage.load(step.before.folder) if step.before else None)
    trained = result_of(shard.run_passes(passes_of(step.stage, data.frame_count), speech, state))
    trained.save(step.folder)
    trained.report(data, step.folder, final=not isinstance(step.stage, Stage) or step.stage.last)
    trained.require_enough(data, max(each.manifests.settings.max_rejected for each in step.lexicons))
