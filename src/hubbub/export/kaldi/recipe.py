"""All the folders of the recipe, from the steps of one system."""

import logging
import shutil
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

import numpy as np

from hubbub.corpus.manifests import read_utterances
from hubbub.errors import InputError
from hubbub.export.kaldi.data import DataDirectory, printable
from hubbub.export.kaldi.experiment import write_alignment, write_model
from hubbub.export.kaldi.lang import write_lang
from hubbub.export.kaldi.tables import write_table
from hubbub.files import new_folder
from hubbub.formats.tsv import write_tsv
from hubbub.frontend.features import Features
from hubbub.frontend.mfcc_options import MfccOptions
from hubbub.frontend.source import Source
from hubbub.inference.segmentation import segment
from hubbub.kaldi.fst import read_fst
from hubbub.lang.lexicon import Lexicon, load_lexicon
from hubbub.lang.pronunciation_counts import load_counts, with_probabilities
from hubbub.lang.vocabulary import Vocabulary
from hubbub.plan.results import Export
from hubbub.plan.steps import TESTED_SPLITS
from hubbub.training.data import TrainingSet
from hubbub.training.trained import TrainedStage
from hubbub.workers import Workers

log = logging.getLogger(__name__)


def export_kaldi(step: Export, output: Path, jobs: int, workers: Workers) -> None:
    """From the run in the current folder."""
    decode = step.score.lattices
    graph = decode.graph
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
        raw = Features.pooled([Features.load(source.features / "train") for source in sources])
        aligned = np.setdiff1d(data.chosen, trained.unaligned(data))
        directories = {"train": DataDirectory(data.utterances, data.speeds, raw, frontend, aligned)}
        directories |= {split: _tested(decode.features.source(), split) for split in TESTED_SPLITS}
        for split, directory in directories.items():
            directory.write(draft / "data" / split, output / "data" / split)
            total = len(directory.utterances)
            log.info("data/%s: %d of %d utterances", split, len(directory.kept), total)
        columns = ("split", "kaldi_utterance", "kaldi_speaker", "kaldi_recording")
        header = (*columns, "utterance", "speaker", "recording", "speed")
        write_tsv(draft / "ids.tsv", header, _id_rows(directories))

        lexicon = Lexicon.pooled([data.lexicon, load_lexicon(graph.language.folder / "lexicon.txt")])
        if graph.pronunciation_probabilities:
            lexicon = with_probabilities(lexicon, load_counts(graph.model.folder))
        grammar = read_fst(graph.language.folder / "G.fst")
        words = Vocabulary.read(graph.language.folder / "words.txt")
        write_lang(draft / "data/lang", trained.model.hmms.phones, lexicon, grammar, words, graph.event_cost)

        write_model(draft / "exp/model", trained, frontend)
        shutil.copyfile(draft / "data/lang/phones.txt", draft / "exp/model/phones.txt")
        shutil.copytree(draft / "exp/model", draft / "exp/ali")
        write_alignment(draft / "exp/ali", trained, data, directories["train"], jobs, workers)
        if mfcc := MfccOptions.of(frontend):
            options = (asdict(mfcc) | {"dither": 0}).items()
            write_table(
                draft / "conf/mfcc.conf", ([f"--{k.replace('_', '-')}={v}".lower()] for k, v in options)
            )
    if left := _left_behind(step):
        log.warning("Kaldi's recipes have no place for these parts of the system: %s.", ", ".join(left))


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
