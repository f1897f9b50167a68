"""Make the lattices of dev and test."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from hubbub.corpus.manifests import read_utterances
from hubbub.evaluation.decoding import DecodedSet, decode, join
from hubbub.evaluation.sets import EvaluationSet
from hubbub.evaluation.tuning import tune_switch_cost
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
    encoding = language.manifests.settings.encoding
    source = step.features.source()

    def decode_shard() -> Iterator[DecodedSet]:
        system = TrainedSystem.load(step.system(step.features))
        recogniser = Recogniser(system, read_fst(step.graph.folder / "HCLG.fst"), Workers(snakemake.threads))
        if step.tracking and step.tracking.fixed_switch_cost is None:
            decoder = WordDecoder(system.acoustic.hmms, Vocabulary.read(language.folder / "words.txt"))
            recogniser.system = tune_switch_cost(
                recogniser, EvaluationSet.load(source, "dev", system, encoding), decoder
            )
        supervision = load_lexicon(step.lexicon.folder / "lexicon.txt") if step.lexicon else None
        for split in step.features.splits:
            part = job.shard.speakers(read_utterances(source.manifests, split))
            speech = EvaluationSet.load(source, split, system, encoding, part)
            yield decode(recogniser, speech, part.start, job.shard.file(split), supervision)

    for split, *shards in zip(
        step.features.splits, *job.shard.gather(lambda: list(decode_shard())), strict=True
    ):
        join(shards, step.folder / f"{split}.lat")
