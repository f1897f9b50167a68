"""Tune on dev, and score dev and test."""

import json
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from hubbub.acoustic.hmm import Hmms
from hubbub.corpus.manifests import read_utterances
from hubbub.corpus.settings import SPLITS
from hubbub.kaldi.lattice import read_lattices, rescore
from hubbub.lang.vocabulary import Vocabulary
from hubbub.plan.job import log, running
from hubbub.plan.steps import Score
from hubbub.recognition.hypotheses import Transcriber
from hubbub.recognition.settings import ACOUSTIC_SCALE
from hubbub.scoring.outcome import score

if TYPE_CHECKING:
    snakemake: Any

step: Score = snakemake.params.step
with running(step, snakemake.log[0]):
    decoded, language = step.lattices, step.lattices.graph.language
    utterances = {split: read_utterances(decoded.features.manifests.folder, split) for split in SPLITS}
    lattices = {split: decoded.folder / f"{split}.lat" for split in decoded.features.splits}
    if step.rescore:
        for split, original in lattices.items():
            lattices[split] = step.folder / original.name
            rescore(
                original,
                language.folder / "G.fst",
                step.rescore.folder / "G.fst",
                ACOUSTIC_SCALE,
                lattices[split],
            )
    transcriber = Transcriber(
        Hmms.load(decoded.graph.model.folder), Vocabulary.read(language.folder / "words.txt")
    )
    weights = transcriber.tune(lattices["dev"], [u.words for u in utterances["dev"]], step.settings).best
    (step.folder / "weights.json").write_text(json.dumps(asdict(weights)))
    for split, archive in lattices.items():
        own = utterances[split]
        hypotheses = {own[n].id: transcriber.words(lattice, weights) for n, lattice in read_lattices(archive)}
        metrics = asdict(weights)
        metrics["shared_speakers"] = len({u.speaker for u in own} & {u.speaker for u in utterances["train"]})
        if split == "dev":
            metrics |= json.loads(((step.rescore or language).folder / "figures.json").read_text())
        seconds = float((decoded.folder / f"{split}.seconds").read_text())
        log.info(
            "%s WER %.2f%%", split, score(own, hypotheses, seconds, metrics, step.folder / split).counts.wer
        )
