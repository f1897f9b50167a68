"""Make the lattices of dev and test."""

import time
from typing import TYPE_CHECKING, Any

import numpy as np

from hubbub.acoustic.model import AcousticModel
from hubbub.backgrounds.timeline import labelled_timeline, with_labels
from hubbub.backgrounds.transforms import BackgroundModel
from hubbub.corpus.manifests import read_utterances
from hubbub.frontend.features import Features
from hubbub.kaldi.fst import read_fst
from hubbub.kaldi.lattice import Place, write_lattice
from hubbub.lang.vocabulary import Vocabulary
from hubbub.plan.job import running
from hubbub.plan.steps import Decode
from hubbub.recognition.evaluation import Tracked
from hubbub.recognition.passes import Decoder
from hubbub.recognition.switching import tune_switch_cost
from hubbub.workers import Workers

if TYPE_CHECKING:
    snakemake: Any

step: Decode = snakemake.params.step
with running(step, snakemake.log[0]):
    model, graph = AcousticModel.load(step.graph.model.folder), read_fst(step.graph.folder / "HCLG.fst")
    language, following, workers = step.graph.language, step.following, Workers(snakemake.threads)
    backgrounds = (
        BackgroundModel.load(step.backgrounds.folder)
        if step.backgrounds
        else BackgroundModel.none(model.gmm.dim)
    )
    decoder = Decoder(model, graph, step.settings, workers, backgrounds, following)
    switch_cost = following.fixed_switch_cost if following else 0.0
    for split in step.features.splits:  # Dev comes first.
        features, given = Features.load(step.features.folder / split), None
        utterances = read_utterances(step.features.manifests.folder, split)
        utterances = with_labels(utterances, following, language.manifests.settings.encoding)
        if following and following.switching == "given":
            given = labelled_timeline(utterances, features.bounds, backgrounds.names)
        started = time.process_time()
        pieces, owners = features.in_pieces()
        speech = decoder.adapt(pieces, given)
        seconds = time.process_time() - started
        if switch_cost is None:
            vocabulary = Vocabulary.read(language.folder / "words.txt")
            switch_cost = tune_switch_cost(
                decoder, speech, utterances, owners, backgrounds.names, vocabulary, workers
            )
        started, timeline = time.process_time(), np.full(len(features.frames), -1, np.int8)
        with (step.folder / f"{split}.lat").open("wb") as archive:
            for number, lattice, views in decoder.lattices(speech, switch_cost):
                offset = pieces.bounds[number] - features.bounds[owners[number]]
                write_lattice(Place(owners[number], offset), lattice, archive)
                timeline[pieces.span(number)] = views
        (step.folder / f"{split}.seconds").write_text(str(seconds + time.process_time() - started))
        if following:
            Tracked(backgrounds.names, timeline, features.bounds, switch_cost).save(
                step.folder / f"{split}.npz"
            )
