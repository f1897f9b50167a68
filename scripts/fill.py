"""Choose the filler and its cost on dev."""

import json
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from hubbub.fillers.network import Filler, decoding_graph
from hubbub.kaldi.fst import read_fst
from hubbub.lang.lexicon import load_lexicon
from hubbub.lang.vocabulary import Vocabulary
from hubbub.plan.job import log, running
from hubbub.plan.listening import Listener
from hubbub.plan.steps import Fill
from hubbub.recognition.filling import choose_filler
from hubbub.recognition.passes import Decoder
from hubbub.workers import Workers

if TYPE_CHECKING:
    snakemake: Any

step: Fill = snakemake.params.step
with running(step, snakemake.log[0]):
    listener = Listener(
        step, step.features[0], step.language.manifests.settings.encoding, Workers(snakemake.threads)
    )
    grammar, lexicon = (
        read_fst(step.language.folder / "G.fst"),
        load_lexicon(step.language.folder / "lexicon.txt"),
    )

    def decoder_with(filler: Filler) -> Decoder:
        return listener.decoder(
            decoding_graph(grammar, lexicon, listener.model.hmms, step.settings.event_cost, filler)
        )

    dev = [listener.split(features, "dev") for features in step.features]
    best = choose_filler(step.fillers, decoder_with, dev, Vocabulary.of(lexicon))
    (step.folder / "filler.json").write_text(json.dumps(asdict(best)))
    log.info("the filler is `%s`, at a cost of %g", best.kind, best.cost)
