"""Swap the transcripts of some training utterances, and count those that training leaves out.

./run python benchmarks/mismatches.py CONFIG WORK
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
from output import show

from hubbub.config.load import load
from hubbub.corpus.manifests import read_utterances
from hubbub.corpus.prepare import prepare
from hubbub.frontend.extract import extract, store_features, write_shard
from hubbub.frontend.settings import Frontend
from hubbub.frontend.source import Source
from hubbub.frontend.spectral import SpectralExtractor
from hubbub.lang.build import build_lexicon
from hubbub.lang.lexicon import write_lexicon
from hubbub.training.data import TrainingSet
from hubbub.training.settings import Material, Stage
from hubbub.training.stages import train_stage
from hubbub.workers import Workers


def training_set(config: Path, work: Path, workers: Workers) -> TrainingSet:
    [corpus] = load(config).corpora.values()
    prepare(corpus.reading, work / "manifests", workers.count)
    utterances = read_utterances(work / "manifests", "train")
    extractor = SpectralExtractor(Frontend())
    shard = write_shard(
        workers.map(lambda each: extract(extractor, each), utterances), len(utterances), work / "part"
    )
    store_features(utterances, [shard], extractor.dim, work / "train")
    words = {word for utterance in utterances for word in utterance.words}
    lexicon = build_lexicon(corpus.pronouncing, words, corpus.text, corpus.encoding, work / "guessed.txt")
    write_lexicon(lexicon, work / "lexicon.txt")
    return TrainingSet.load([Source(work / "manifests", work, work / "lexicon.txt")], Material())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("config", type=Path, help="with one corpus")
    parser.add_argument("work", type=Path, help="a scratch folder")
    args = parser.parse_args()
    workers = Workers.of(None)
    data = training_set(args.config, args.work, workers)
    count = len(data.utterances)
    rows = []
    for share in (0, 0.1):
        swapped = np.random.default_rng(0).permutation(count)[: round(share * count)]
        source = np.arange(count)
        source[swapped] = np.roll(swapped, 1)
        changed = replace(data, transcripts=[data.transcripts[n] for n in source.tolist()])
        is_wrong = np.array(
            [old != new for old, new in zip(data.transcripts, changed.transcripts, strict=True)]
        )
        is_left_out = np.isin(
            np.arange(count), train_stage(Stage("mono"), changed, None, workers).unaligned(changed)
        )
        for name, kind in (("swapped", is_wrong), ("right", ~is_wrong)):
            if kind.any():
                left_out = {"number": kind.sum(), "left out, %": 100 * is_left_out[kind].mean()}
                rows.append({"swapped, %": round(100 * share), "transcripts": name, **left_out})
    show(rows)


if __name__ == "__main__":
    main()
