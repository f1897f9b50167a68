"""Make the lattices of dev and test."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from hubbub.corpus.splits import speakers_of
from hubbub.kaldi.fst import read_fst
from hubbub.lang.vocabulary import Vocabulary
from hubbub.plan.job import running
from hubbub.plan.listening import Listener
from hubbub.plan.steps import Decode
from hubbub.recognition.decoding import Decoded, decode, join
from hubbub.recognition.evaluation import Tracked
from hubbub.recognition.switching import tune_switch_cost
from hubbub.training.data import TrainingSet
from hubbub.training.settings import Material
from hubbub.training.source import Source
from hubbub.workers import Workers

if TYPE_CHECKING:
    snakemake: Any

step: Decode = snakemake.params.step
with running(step, snakemake.log[0], snakemake.params.get("member")) as team:
    language, workers = step.graph.language, Workers(snakemake.threads)
    listener = Listener(step, step.features, language.manifests.settings.encoding, workers)
    model, names, decoder = (
        listener.model,
        listener.backgrounds.names,
        listener.decoder(read_fst(step.graph.folder / "HCLG.fst")),
    )
    splits = {name: listener.split(step.features, name) for name in step.features.splits}

    def decode_own(name: str, switch_cost: float) -> Decoded:
        split = splits[name]
        if step.lexicon:
            source = Source(
                step.features.manifests.folder, step.features.folder, step.lexicon.folder / "lexicon.txt"
            )
            aligner = TrainingSet.load([source], Material(step.model.material.events), name).aligner(
                model.hmms, workers
            )
            known = aligner(split.features.project(model.projection, workers), model.unadapted or model.gmm)
            split = replace(split, known=known)
        return decode(decoder, split, speakers_of(team, split.utterances), switch_cost, team.file(name))

    def decode_all() -> tuple[float, dict[str, Decoded]]:
        cost = step.following.fixed_switch_cost if step.following else 0.0
        if cost is None:
            cost = tune_switch_cost(
                decoder, splits["dev"], names, Vocabulary.read(language.folder / "words.txt")
            )
        return cost, {name: decode_own(name, cost) for name in splits}

    results = team.hand_in(decode_all)
    for name, split in splits.items():
        timeline = join([parts[name] for _, parts in results], step.folder / f"{name}.lat")
        if step.following:
            Tracked(names, timeline, split.features.bounds, results[0][0]).save(step.folder / f"{name}.npz")
