"""Spot keywords in dev and test."""

import json
import time
from typing import TYPE_CHECKING, Any

from hubbub.corpus.manifests import read_utterances
from hubbub.frontend.features import Features
from hubbub.lang.lexicon import load_lexicon
from hubbub.lang.vocabulary import Vocabulary
from hubbub.plan.job import log, running
from hubbub.plan.listening import Listener
from hubbub.plan.steps import Spot
from hubbub.scoring.outcome import read_outcome
from hubbub.scoring.tuning import Weights
from hubbub.spotting.lattices import spot_in_lattices
from hubbub.spotting.merit import Judged, report_spotting
from hubbub.spotting.spotter import Spotter
from hubbub.workers import Workers

if TYPE_CHECKING:
    snakemake: Any

step: Spot = snakemake.params.step
with running(step, snakemake.log[0]):
    decoded, keywords, workers = (
        step.score.lattices,
        load_lexicon(step.keywords.folder / "lexicon.txt"),
        Workers(snakemake.threads),
    )
    listener = Listener(step, decoded.features, step.keywords.manifests.settings.encoding, workers)
    spotter = Spotter(
        listener.model, keywords, workers, step.filler, step.settings, listener.backgrounds, step.following
    )
    tuned, vocabulary = (
        read_outcome(step.score.folder / "dev").metrics,
        Vocabulary.read(decoded.graph.language.folder / "words.txt"),
    )
    weights, threshold = Weights(tuned["lm_weight"], tuned["word_penalty"]), None
    for split in decoded.features.splits:  # Dev comes first.
        utterances, started = read_utterances(step.reference.folder, split), time.process_time()
        hits = spotter(Features.load(decoded.features.folder / split))
        seconds, network = time.process_time() - started, Judged.of(utterances, hits, keywords.entries)
        lattices = (step.score if step.score.rescore else decoded).folder / f"{split}.lat"
        hits = spot_in_lattices(
            lattices, len(utterances), keywords.entries, listener.model.hmms, vocabulary, weights
        )
        threshold = network.threshold if threshold is None else threshold
        metrics = report_spotting(
            utterances, network, Judged.of(utterances, hits, keywords.entries), threshold, step.folder / split
        )
        metrics["spot_rtf"] = seconds / 3600 / network.hours
        (step.folder / split / "metrics.json").write_text(json.dumps(metrics))
        log.info(
            "%s figure of merit %.1f, and %.1f from the lattices",
            split,
            metrics["fom"],
            metrics["fom_lattice"],
        )
