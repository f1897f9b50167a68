"""Tune on dev, and score dev and test."""

import json
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from hubbub.acoustic.hmm import Hmms
from hubbub.backgrounds.timeline import with_labels
from hubbub.backgrounds.transforms import BackgroundModel
from hubbub.corpus.manifests import read_utterances
from hubbub.evaluation.decoding import DecodedSet
from hubbub.evaluation.scoring import SplitScorer
from hubbub.fillers.graphs import Filler
from hubbub.frontend.states import EncoderStates
from hubbub.inference.words import WordDecoder
from hubbub.kaldi.lattice import rescore
from hubbub.lang.vocabulary import Vocabulary
from hubbub.plan.steps import ExtractBottleneck, Score
from hubbub.runtime.job import Job
from hubbub.runtime.log import log
from hubbub.training.settings import Map

if TYPE_CHECKING:
    snakemake: Any

job: Job[Score] = snakemake.params.job
step = job.step
with job.running(snakemake.log[0]):
    decode = step.lattices
    language = decode.graph.language
    decoder = WordDecoder(Hmms.load(decode.model.folder), Vocabulary.read(language.folder / "words.txt"))
    backgrounds = BackgroundModel.load(decode.backgrounds.folder).names if decode.backgrounds else ()
    was_trained_on = any(lexicon.manifests.key == language.manifests.key for lexicon in decode.model.lexicons)
    trained_speakers = {
        u.speaker for u in read_utterances(language.manifests.folder, "train") if was_trained_on
    }
    # The LM has figures of dev, and the model has those of its training labels.
    for split, figures in (("dev", step.rescore or language), ("test", decode.model)):
        decoded = DecodedSet.load(decode.folder / f"{split}.lat")
        if isinstance(decode.features, ExtractBottleneck):
            states = EncoderStates.load(decode.features.states.folder / split)
            decoded = replace(decoded, seconds=decoded.seconds + states.seconds)
        if step.rescore:
            old_grammar = language.folder / "G.fst"
            new_grammar = step.rescore.folder / "G.fst"
            rescore(
                decoded.lattices, old_grammar, new_grammar, 1 / decoded.search_weight, step.archive(split)
            )
        utterances = read_utterances(decode.features.manifests.folder, split)
        scorer = SplitScorer(
            with_labels(utterances, decode.tracking, language.manifests.settings.encoding),
            replace(decoded, lattices=step.archive(split)),
            decoder,
            decode.features.frontend.frame_offset,
            step.folder / split,
        )
        if split == "dev":
            weights = scorer.tune(step.settings)
        metrics = json.loads((figures.folder / "figures.json").read_text())
        metrics["shared_speakers"] = len({u.speaker for u in utterances} & trained_speakers)
        if isinstance(decode.model.stage, Map) and decode.model.stage.column:
            metrics |= scorer.report_groups(decode.model.stage.column)
        if decode.graph.filler:
            filler = Filler.load(decode.graph.filler.folder)
            metrics |= {f"filler_{filler.kind}": 1, "filler_cost": filler.cost}
        if step.settings.penalty_curve:
            metrics |= scorer.report_penalties(weights.lm_weight)
        scored_set = scorer.score(weights, metrics, backgrounds)
        log.info("%s WER %.2f%%", split, scored_set.counts.wer)
