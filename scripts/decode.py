"""Make the lattices of dev and test."""

from functools import partial
from typing import TYPE_CHECKING, Any

from hubbub.corpus.manifests import read_utterances
from hubbub.evaluation.decoding import DecodedSet, decode, join
from hubbub.evaluation.sets import EvaluationSet
from hubbub.evaluation.tuning import decode_pilot, pilot_of, tune_switch_cost
from hubbub.inference.recogniser import Recogniser
from hubbub.inference.system import TrainedSystem
from hubbub.inference.words import WordDecoder
from hubbub.kaldi.fst import read_fst
from hubbub.lang.lexicon import load_lexicon
from hubbub.lang.vocabulary import Vocabulary
from hubbub.plan.steps import Decode
from hubbub.runtime.job import Job
from hubbub.workers import Workers

if TYPE_CHECKING:
    snakemake: Any

job: Job[Decode] = snakemake.params.job
step = job.step
with job.running(snakemake.log[0]):
    language = step.graph.language
    source = step.features.source()
    shard = job.shard

    def decode_shard() -> dict[str, list[DecodedSet]]:
        system = TrainedSystem.load(step.system(step.features))
        recogniser = Recogniser(system, read_fst(step.graph.folder / "HCLG.fst"), Workers(snakemake.threads))
        decoder = WordDecoder(system.acoustic.hmms, Vocabulary.read(language.folder / "words.txt"))
        supervision = load_lexicon(step.lexicon.folder / "lexicon.txt") if step.lexicon else None
        load = partial(
            EvaluationSet.load, source, system=system, encoding=language.manifests.settings.encoding
        )
        if step.tracking and step.tracking.fixed_switch_cost is None:
            recogniser.system = tune_switch_cost(recogniser, load("dev"), decoder)
        pilot = load("dev", part=pilot_of(read_utterances(source.manifests, "dev")))
        piloted = decode_pilot(recogniser, pilot, decoder, shard.file("pilot"), supervision)
        found = {"dev": [piloted] if shard.number == 0 else [], "test": []}
        for split, first in (("dev", len(pilot.utterances)), ("test", 0)):
            if part := shard.speakers(read_utterances(source.manifests, split), first):
                found[split].append(
                    decode(recogniser, load(split, part=part), shard.file(split), supervision)
                )
        return found

    shards = shard.gather(decode_shard)
    for split in step.features.splits:
        join([decoded for found in shards for decoded in found[split]], step.folder / f"{split}.lat")
