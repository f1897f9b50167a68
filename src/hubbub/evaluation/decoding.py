"""Decoding a split of a corpus into an archive of lattices."""

import json
import shutil
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hubbub.acoustic.gmm import Gmm
from hubbub.arrays import Ints
from hubbub.evaluation.sets import EvaluationSet
from hubbub.inference.adaptation import AdaptedSpeech, adapt
from hubbub.inference.aligner import make_aligner
from hubbub.inference.recogniser import Recogniser
from hubbub.inference.words import WordDecoder
from hubbub.kaldi.lattice import Place, read_lattices, write_lattice
from hubbub.lang.lexicon import Lexicon
from hubbub.scoring.tuning import Weights
from hubbub.search.viterbi import BestPath, Observations


@dataclass(frozen=True)
class DecodedSet:
    """The result for a split, or for some of its speakers."""

    lattices: Path
    timeline: Ints
    """The background of each frame of the utterances, or -1."""
    lengths: Ints
    """The frames of each utterance."""
    switch_cost: float
    search_weight: float
    seconds: float
    """Of processor time."""
    groups: dict[str, str]
    """The group that was chosen for each speaker, if the model has any."""

    @classmethod
    def load(cls, lattices: Path) -> "DecodedSet":
        with np.load(lattices.with_suffix(".npz")) as arrays:
            return cls(lattices, **arrays, **json.loads(lattices.with_suffix(".json").read_text()))

    def best_words(self, decoder: WordDecoder, grid: Sequence[Weights]) -> list[list[tuple[str, ...]]]:
        """For each of the weights, the best path of each utterance. The set must start its split."""
        hypotheses: list[list[tuple[str, ...]]] = [[()] * len(self.lengths) for _ in grid]
        for place, lattice in read_lattices(self.lattices):
            for row, words in zip(hypotheses, decoder.best_words(lattice, grid), strict=True):
                row[place.utterance] += words
        return hypotheses


def decode(
    recogniser: Recogniser, split: EvaluationSet, path: Path, supervision: Lexicon | None = None
) -> DecodedSet:
    """`supervision` adapts with transcripts."""
    started = time.process_time()
    segments = split.segments
    speech = _supervised(recogniser, split, supervision) if supervision else split.adapted(recogniser)
    timeline = np.full(segments.utterance_bounds[-1], -1, np.int8)
    groups = {}
    with path.open("wb") as archive:
        for n, decoded in enumerate(recogniser.lattices(speech)):
            utterance = int(segments.utterance[n])
            if decoded:
                write_lattice(
                    Place(split.first + utterance, segments.frame_numbers(n)[0]), decoded.lattice, archive
                )
                timeline[segments.rows[segments.features.span(n)]] = decoded.timeline
            if group := speech.transform(n).group:
                groups[split.utterances[utterance].speaker] = group
    return DecodedSet(
        lattices=path,
        timeline=timeline,
        lengths=np.diff(segments.utterance_bounds),
        switch_cost=recogniser.system.tracking.usual_switch_cost,
        search_weight=round(1 / recogniser.system.decoding.acoustic_scale, 3),
        seconds=time.process_time() - started,
        groups=groups,
    )


def join(shards: Sequence[DecodedSet], path: Path) -> None:
    """Write the archive, and beside it what `DecodedSet.load` reads."""
    with path.open("wb") as archive:
        for shard in shards:
            with shard.lattices.open("rb") as source:
                shutil.copyfileobj(source, archive)
    timeline = np.concatenate([shard.timeline for shard in shards])
    np.savez(path.with_suffix(".npz"), timeline=timeline, lengths=np.concatenate([s.lengths for s in shards]))
    figures = {
        "switch_cost": shards[0].switch_cost,
        "search_weight": shards[0].search_weight,
        "seconds": sum(shard.seconds for shard in shards),
        "groups": {speaker: group for shard in shards for speaker, group in shard.groups.items()},
    }
    path.with_suffix(".json").write_text(json.dumps(figures))


def _supervised(recogniser: Recogniser, split: EvaluationSet, lexicon: Lexicon) -> AdaptedSpeech:
    """A transcript serves only where its utterance is one segment."""
    segments = split.segments
    is_whole = np.bincount(segments.utterance)[segments.utterance] == 1
    transcripts = [
        split.utterances[n].words if whole else ()
        for n, whole in zip(segments.utterance, is_whole, strict=True)
    ]
    aligner = make_aligner(
        recogniser.system, transcripts, segments.features.bounds, lexicon, recogniser.workers
    )

    def find_path(n: int, observations: Observations, gmm: Gmm) -> BestPath | None:
        return (aligner.best_path if is_whole[n] else recogniser.quick_path)(n, observations, gmm)

    return adapt(
        recogniser.system,
        segments.features,
        find_path,
        recogniser.workers,
        timeline=split.timeline,
        crossed=True,
    )
