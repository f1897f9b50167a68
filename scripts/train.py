"""Train one stage."""

from typing import TYPE_CHECKING, Any

import numpy as np

from hubbub.corpus.manifests import read_utterances
from hubbub.frontend.features import Features
from hubbub.lang.lexicon import load_lexicon
from hubbub.plan.job import running
from hubbub.plan.steps import Train
from hubbub.training.stages import Trained, TrainingSet, train_stage
from hubbub.workers import Workers

if TYPE_CHECKING:
    snakemake: Any

step: Train = snakemake.params.step
with running(step, snakemake.log[0]):
    utterances = read_utterances(step.features.manifests.folder, "train")
    data = TrainingSet(
        Features.load(step.features.folder / "train"),
        [utterance.words for utterance in utterances],
        load_lexicon(step.lexicon.folder / "lexicon.txt"),
        np.arange(len(utterances)),
    )
    before = Trained.load(step.before.folder) if step.before else None
    trained = train_stage(step.stage, data, before, Workers(snakemake.threads))
    trained.save(step.folder)
    failed = "".join(f"{utterances[n].id}\n" for n in trained.unaligned(data))
    (step.folder / "unaligned.txt").write_text(failed, encoding="utf-8")
