"""Tune on dev, and score dev and test."""

import json
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from hubbub.acoustic.hmm import Hmms
from hubbub.backgrounds.timeline import with_labels
from hubbub.corpus.manifests import read_utterances
from hubbub.kaldi.lattice import rescore
from hubbub.lang.vocabulary import Vocabulary
from hubbub.plan.job import log, running
from hubbub.plan.steps import Score
from hubbub.recognition.evaluation import Recognised, Tracked, report_choices, report_penalties
from hubbub.recognition.hypotheses import Transcriber
from hubbub.recognition.settings import ACOUSTIC_SCALE
from hubbub.training.settings import Map

if TYPE_CHECKING:
    snakemake: Any

step: Score = snakemake.params.step
with running(step, snakemake.log[0]):
    decoded, model, language = step.lattices, step.lattices.graph.model, step.lattices.graph.language
    lattices = {split: decoded.folder / f"{split}.lat" for split in decoded.features.splits}
    if step.rescore:
        grammars = language.folder / "G.fst", step.rescore.folder / "G.fst"
        for split, original in lattices.items():
            lattices[split] = step.folder / original.name
            rescore(original, *grammars, ACOUSTIC_SCALE, lattices[split])

    labels = decoded.following, language.manifests.settings.encoding
    splits = {
        split: with_labels(read_utterances(decoded.features.manifests.folder, split), *labels)
        for split in lattices
    }
    hmms = Hmms.load(model.folder)
    transcriber = Transcriber(hmms, Vocabulary.read(language.folder / "words.txt"))
    weights = transcriber.tune(lattices["dev"], [u.words for u in splits["dev"]], step.settings).best

    own_corpus = (
        lexicon.manifests for lexicon in model.lexicons if lexicon.manifests.key == language.manifests.key
    )
    trained_speakers = {u.speaker for corpus in own_corpus for u in read_utterances(corpus.folder, "train")}
    # The LM has figures of dev, and the model has those of its training labels.
    figures = {"dev": step.rescore or language, "test": model}
    for split, utterances in splits.items():
        decoding = json.loads((decoded.folder / f"{split}.json").read_text())
        recognised = Recognised(
            utterances,
            transcriber(lattices[split], len(utterances), weights),
            seconds=decoding["seconds"],
            has_events=bool(hmms.phones.events),
            backgrounds=Tracked.load(decoded.folder / f"{split}.npz") if decoded.following else None,
        )
        (step.folder / split).mkdir()
        metrics = asdict(weights) | json.loads((figures[split].folder / "figures.json").read_text())
        metrics["shared_speakers"] = len({u.speaker for u in utterances} & trained_speakers)
        if isinstance(model.stage, Map) and model.stage.column:
            metrics |= report_choices(utterances, decoding["groups"], model.stage.column, step.folder / split)
        if decoded.graph.filler:
            filler = json.loads((decoded.graph.filler.folder / "filler.json").read_text())
            metrics |= {f"filler_{filler['kind']}": 1, "filler_cost": filler["cost"]}
        if step.settings.penalty_curve:
            curve = transcriber.penalty_curve(
                lattices[split], [u.words for u in utterances], weights.lm_weight
            )
            metrics |= report_penalties(curve, step.folder / split)
        outcome = recognised.score(
            metrics, step.folder / split, step.on_clean.folder / split if step.on_clean else None
        )
        log.info("%s WER %.2f%%", split, outcome.counts.wer)
