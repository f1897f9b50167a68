"""Choosing on dev between a language model of words and one of subwords."""

import logging
import tempfile
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from hubbub.corpus.manifests import read_utterances
from hubbub.evaluation.sets import EvaluationSet
from hubbub.evaluation.tuning import decode_pilot, pilot_of
from hubbub.fillers.graphs import decoding_graph
from hubbub.frontend.source import Source
from hubbub.inference.recogniser import Recogniser
from hubbub.inference.settings import SystemFiles
from hubbub.inference.system import TrainedSystem
from hubbub.inference.words import WordDecoder
from hubbub.kaldi.fst import read_fst
from hubbub.lang.lexicon import load_lexicon
from hubbub.lang.vocabulary import Vocabulary
from hubbub.scoring.errors import ErrorCounts
from hubbub.scoring.tuning import tune
from hubbub.workers import Workers

log = logging.getLogger(__name__)


def best_language(
    languages: Mapping[str, Path], files: SystemFiles, source: Source, workers: Workers
) -> Path:
    """The folder of the model with the fewest word errors on the start of dev. The first wins a tie."""
    system = TrainedSystem.load(files)
    pilot = EvaluationSet.load(source, "dev", system, part=pilot_of(read_utterances(source.manifests, "dev")))
    counts = {name: _errors(folder, system, pilot, workers) for name, folder in languages.items()}
    best = min(counts, key=lambda name: counts[name].errors)
    rates = " and ".join(f"{each.wer:.1f}% with {name}" for name, each in counts.items())
    log.info("chose %s: WER at the start of dev is %s", best, rates)
    return languages[best]


def _errors(language: Path, system: TrainedSystem, pilot: EvaluationSet, workers: Workers) -> ErrorCounts:
    """At the weights that suit this model best."""
    hmms = system.acoustic.hmms
    lexicon = load_lexicon(language / "lexicon.txt")
    graph = decoding_graph(read_fst(language / "G.fst"), lexicon, hmms, system.decoding.event_cost)
    decoder = WordDecoder(hmms, Vocabulary.of(lexicon))
    with tempfile.NamedTemporaryFile() as lattices:
        decoded = decode_pilot(Recogniser(system, graph, workers), pilot, decoder, Path(lattices.name), None)
        tuning = tune(
            [utterance.words for utterance in pilot.utterances], partial(decoded.best_words, decoder)
        )
    return tuning.grid[tuning.best]
