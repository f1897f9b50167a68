"""Train one stage."""

import json
from typing import TYPE_CHECKING, Any

import numpy as np

from hubbub.backgrounds.transforms import BackgroundModel
from hubbub.events.labels import report_repairs
from hubbub.plan.job import running
from hubbub.plan.steps import Train
from hubbub.training.data import TrainingSet
from hubbub.training.spaces import Followed
from hubbub.training.stages import Trained, train_stage
from hubbub.workers import Workers

if TYPE_CHECKING:
    snakemake: Any

step: Train = snakemake.params.step
with running(step, snakemake.log[0]):
    data = TrainingSet.load(step.sources, step.events)
    before, followed = Trained.load(step.before.folder) if step.before else None, None
    if step.backgrounds:
        folder = step.backgrounds.folder
        followed = Followed(
            BackgroundModel.load(folder).transforms, np.load(folder / "timeline.npy"), step.per_speaker
        )
    trained = train_stage(step.stage, data, before, Workers(snakemake.threads), followed)
    trained.save(step.folder)
    failed = "".join(f"{data.utterances[n].id}\n" for n in trained.unaligned(data))
    (step.folder / "unaligned.txt").write_text(failed, encoding="utf-8")
    figures = {}
    if step.stage.last and trained.rounds:
        figures = report_repairs(data.utterances, data.transcripts, trained.rounds, step.folder)
    (step.folder / "figures.json").write_text(json.dumps(figures))
