"""All the folders of the recipe, from the steps of one system."""

import logging
import shutil
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from hubbub.acoustic.phones import PhoneSet
from hubbub.card import Card
from hubbub.corpus.manifests import read_utterances
from hubbub.errors import InputError
from hubbub.export.kaldi.data import DataDirectory
from hubbub.export.kaldi.decoding import write_decode_config, write_hypothesis_filter
from hubbub.export.kaldi.experiment import write_alignment, write_model
from hubbub.export.kaldi.ids import Ids
from hubbub.export.kaldi.lang import write_lang
from hubbub.export.kaldi.wav import printable
from hubbub.files import new_folder, write_text
from hubbub.formats.tsv import write_tsv
from hubbub.frontend.features import Features
from hubbub.frontend.mfcc_options import CMVN_OVER_SPEECH, MfccOptions
from hubbub.frontend.settings import Frontend
from hubbub.frontend.source import Source
from hubbub.inference.segmentation import segment
from hubbub.kaldi.fst import read_fst
from hubbub.lang.lexicon import Lexicon, load_lexicon
from hubbub.lang.pronunciation_counts import load_counts, with_probabilities
from hubbub.lang.vocabulary import Vocabulary
from hubbub.plan.results import Export
from hubbub.plan.steps import TESTED_SPLITS, Graph
from hubbub.training.data import TrainingSet
from hubbub.training.trained import TrainedStage
from hubbub.workers import Workers

log = logging.getLogger(__name__)

_ID_COLUMNS = ("split", *(f"kaldi_{kind}" for kind in Ids._fields), *Ids._fields, "speed")


def export_kaldi(step: Export, output: Path, jobs: int, workers: Workers) -> None:
    """From the run in the current folder. `jobs` is the number of parts of the alignment."""
    graph = step.score.lattices.graph
    sources = graph.model.sources
    if not sources:
        raise InputError(
            f"The system {step.name} only applies a stored model, so it has no training alignment to export. "
            "Export the run that trained the model, or add `adapt: true` to its `train`."
        )
    printable(output)
    with new_folder(output) as draft:
        trained = TrainedStage.load(graph.model.folder)
        data = TrainingSet.load(sources, graph.model.material)
        frontend = sources[0].frontend
        tested = step.score.lattices.features.source()
        directories = {"train": _aligned(sources, data, trained)}
        directories |= {split: _tested(tested, split) for split in TESTED_SPLITS}
        for split, directory in directories.items():
            directory.write(draft / "data" / split, output / "data" / split)
            log.info("data/%s: %d of %d utterances", split, len(directory.kept), len(directory.utterances))
        write_tsv(draft / "ids.tsv", _ID_COLUMNS, _id_rows(directories))
        _write_language(draft, graph, trained.model.hmms.phones, data.lexicon)
        write_model(draft / "exp/model", trained, frontend)
        shutil.copyfile(draft / "data/lang/phones.txt", draft / "exp/model/phones.txt")
        shutil.copytree(draft / "exp/model", draft / "exp/ali")
        write_alignment(draft / "exp/ali", trained, data, directories["train"], jobs, workers)
        write_decode_config(draft / "conf/decode.config", Card.read(step.folder / step.folders[0]).decode)
        _write_mfcc_config(draft / "conf/mfcc.conf", frontend)
    if left := _left_behind(step):
        log.warning("Kaldi's recipes have no place for these parts of the system: %s.", ", ".join(left))


def _write_language(recipe: Path, graph: Graph, phones: PhoneSet, training_lexicon: Lexicon) -> None:
    folder = graph.language.folder
    lexicon = Lexicon.pooled([training_lexicon, load_lexicon(folder / "lexicon.txt")])
    if graph.pronunciation_probabilities:
        lexicon = with_probabilities(lexicon, load_counts(graph.model.folder))
    words = Vocabulary.read(folder / "words.txt")
    write_lang(recipe / "data/lang", phones, lexicon, read_fst(folder / "G.fst"), words, graph.event_cost)
    if words.has_pieces:
        write_hypothesis_filter(recipe / "local/wer_hyp_filter")


def _write_mfcc_config(path: Path, frontend: Frontend) -> None:
    if not (mfcc := MfccOptions.of(frontend)):
        log.info("Kaldi cannot compute this system's features for new audio, so there is no conf/mfcc.conf.")
    elif frontend.cmvn and frontend.cmvn_over == "speech":
        write_text(path, f"{mfcc.config()}{CMVN_OVER_SPEECH}\n")
    else:
        write_text(path, mfcc.config())


def _aligned(sources: list[Source], data: TrainingSet, trained: TrainedStage) -> DataDirectory:
    """Kaldi's scripts expect an alignment for each training utterance."""
    raw = Features.pooled([Features.load(source.features / "train") for source in sources])
    kept = np.setdiff1d(data.chosen, trained.unaligned(data))
    return DataDirectory(data.utterances, data.speeds, raw, sources[0].frontend, kept)


def _tested(source: Source, split: str) -> DataDirectory:
    """Kaldi cannot hold an utterance that has no frames."""
    utterances = read_utterances(source.manifests, split)
    raw = Features.load(source.features / split)
    rows = segment(raw, source.frontend).rows
    kept = np.flatnonzero(raw.lengths)
    return DataDirectory(utterances, [1.0] * len(utterances), raw, source.frontend, kept, rows)


def _id_rows(directories: dict[str, DataDirectory]) -> Iterator[tuple[str | float, ...]]:
    for split, directory in directories.items():
        for n, ids in directory.ids.items():
            utterance = directory.utterances[n]
            yield split, *ids, utterance.id, utterance.speaker, utterance.recording, directory.speeds[n]


def _left_behind(step: Export) -> list[str]:
    """The config keys whose effect on decoding the recipe lacks."""
    system = step.system
    parts = {
        "backgrounds": system.backgrounds,
        "fillers": system.fillers,
        "rescore_lm": step.score.rescore,
        "test_rate": system.test_rate,
        "train.network": system.train.network,
        "train.split_by": system.train.split_by,
        "decode.mllr": system.decode.mllr,
    }
    return [f"`{key}`" for key, value in parts.items() if value]
