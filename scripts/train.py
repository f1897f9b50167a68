"""Train one stage."""

import json
import shutil
from typing import TYPE_CHECKING, Any

import numpy as np

from hubbub.acoustic.model import AcousticModel
from hubbub.backgrounds.transforms import BackgroundModel
from hubbub.events.labels import report_repairs
from hubbub.lang.lexicon import load_lexicon
from hubbub.plan.job import running
from hubbub.plan.steps import Train
from hubbub.training.data import TrainingSet
from hubbub.training.settings import Stage, Stored
from hubbub.training.spaces import Followed
from hubbub.training.stages import Trainer
from hubbub.training.trained import Trained
from hubbub.workers import Workers

if TYPE_CHECKING:
    snakemake: Any

step: Train = snakemake.params.step
with running(step, snakemake.log[0], snakemake.params.get("member")) as team:
    figures = {}
    if isinstance(step.stage, Stored):
        Trained(AcousticModel.load(step.stage.folder)).save(step.folder)
        for path in step.stage.folder.glob("backgrounds.*"):
            shutil.copyfile(path, step.folder / path.name)
    else:
        data, followed = TrainingSet.load(step.sources, step.material), None
        if step.backgrounds:
            transforms = BackgroundModel.load(step.backgrounds.folder).transforms
            followed = Followed(
                transforms, np.load(step.backgrounds.folder / "timeline.npy"), step.per_speaker
            )
        keywords = {
            word for chosen in step.keywords for word in load_lexicon(chosen.folder / "lexicon.txt").entries
        }
        trainer = Trainer(data, Workers(snakemake.threads), team, followed, keywords)
        trained = trainer(step.stage, Trained.load(step.before.folder) if step.before else None)
        trained.save(step.folder)
        failed = dict.fromkeys(f"{data.utterances[n].id}\n" for n in trained.unaligned(data))
        (step.folder / "unaligned.txt").write_text("".join(failed), encoding="utf-8")
        if trained.rounds and (not isinstance(step.stage, Stage) or step.stage.last):
            utterances, transcripts = (
                [data.utterances[n] for n in data.chosen],
                [data.transcripts[n] for n in data.chosen],
            )
            figures = report_repairs(utterances, transcripts, trained.rounds, step.folder)
    (step.folder / "figures.json").write_text(json.dumps(figures))
