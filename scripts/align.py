"""Find the times of the words in some splits."""

from typing import TYPE_CHECKING, Any

from hubbub.acoustic.model import AcousticModel
from hubbub.corpus.manifests import share_recordings, write_utterances
from hubbub.corpus.utterance import Utterance
from hubbub.plan.steps import Align
from hubbub.runtime.job import Job
from hubbub.training.data import TrainingSet
from hubbub.training.word_times import with_word_times
from hubbub.workers import Workers

if TYPE_CHECKING:
    snakemake: Any

job: Job[Align] = snakemake.params.job
step = job.step
with job.running(snakemake.log[0]):
    model = AcousticModel.load(step.model.folder)
    [features] = step.features

    def align_shard(split: str) -> list[Utterance]:
        data = TrainingSet.load(step.sources, step.model.material, split)
        return with_word_times(model, data, job.shard.speakers(data.utterances), Workers(snakemake.threads))

    shards = job.shard.gather(lambda: {split: align_shard(split) for split in features.splits})
    for split in features.splits:
        write_utterances(step.folder, split, (utterance for shard in shards for utterance in shard[split]))
        share_recordings(step.folder, split, features.manifests.folder)
