"""Boosted maximum mutual information, by extended Baum-Welch updates of the means and variances.

The numerator is the transcript's alignment. The denominator is a lattice of all that a unigram allows,
made afresh on each iteration and never stored.
"""

import logging
from collections import Counter
from dataclasses import dataclass, replace
from functools import partial, reduce
from operator import add

import numpy as np

from hubbub.acoustic.gmm import Gmm
from hubbub.acoustic.hmm import Hmms
from hubbub.acoustic.model import AcousticModel
from hubbub.acoustic.scorer import posteriors
from hubbub.acoustic.statistics import Moments
from hubbub.acoustic.update import from_moments
from hubbub.arrays import Floats, Ints, bounds_of
from hubbub.frontend.features import LONGEST_PIECE, batches
from hubbub.kaldi.fst import Fst, assemble, make_arcs
from hubbub.lang.vocabulary import Vocabulary
from hubbub.progress import progress
from hubbub.search.occupancy import occupancies
from hubbub.search.trellis import Beams
from hubbub.search.viterbi import Observations, Search
from hubbub.search.words import compile_graph, spell
from hubbub.training.data import TrainingSet
from hubbub.training.settings import Mmi
from hubbub.training.spaces import Space

log = logging.getLogger(__name__)

BEAMS = Beams(12.0, 1500, lattice_beam=8.0, acoustic_scale=1 / 13)
E = 2.0
"""A Gaussian is held back by this many times its competing frames,"""
TAU = 100.0
"""and by this many more."""
_LEAST = 0.02  # A smaller difference of posteriors is not counted.
_EVENT_COST = 3.0


@dataclass(frozen=True)
class Contrast:
    """The frames that a Gaussian should claim more of, and those that it should claim less of."""

    numerator: Moments
    denominator: Moments

    def __add__(self, other: "Contrast") -> "Contrast":
        return Contrast(self.numerator + other.numerator, self.denominator + other.denominator)


def train_mmi(
    model: AcousticModel, space: Space, alignment: Ints, whole: TrainingSet, settings: Mmi
) -> AcousticModel:
    hmms, features, gmm = model.hmms, space.features, model.gmm
    graph = compile_graph(_unigram(whole), spell(whole.lexicon, hmms.phones, _EVENT_COST), hmms)
    lengths = np.diff(features.bounds)

    def contrast(gmm: Gmm, iteration: int) -> Contrast:
        # Copies of the audio at other speeds take turns.
        chosen = np.arange(len(features))[iteration % whole.copies :: whole.copies]
        search = Search(graph, hmms, gmm)

        def batch(part: range) -> Contrast:
            empty = (np.empty((0, gmm.dim), np.float32), np.empty(0, np.int32), np.empty(0, np.float32))
            pieces = (
                slice(first, min(first + LONGEST_PIECE, features.bounds[n + 1]))
                for n in chosen[part.start : part.stop]
                for first in range(features.bounds[n], features.bounds[n + 1], LONGEST_PIECE)
            )
            found = (
                _differences(search, hmms, features.frames[p], alignment[p], settings.boost) for p in pieces
            )
            frames, pdfs, weights = map(np.concatenate, zip(empty, *filter(None, found), strict=True))
            shares = posteriors(gmm, frames, pdfs)
            sides = (
                shares._replace(share=shares.share * np.maximum(w, 0)[shares.frame])
                for w in (weights, -weights)
            )
            return Contrast(*(Moments.of(frames, side, len(gmm.weights)) for side in sides))

        parts = batches(bounds_of(lengths[chosen]), 30_000) or [range(0)]
        return reduce(add, progress(space.workers.map(batch, parts), len(parts), "batches"))

    def update(gmm: Gmm, iteration: int) -> Gmm:
        total = space.team.total(f"contrast{iteration}", partial(contrast, gmm, iteration))
        log.info("iteration %d: %.0f frames in dispute", iteration + 1, total.denominator.counts.sum())
        return extended_baum_welch(gmm, total)

    for iteration in range(settings.iterations):
        gmm = space.team.keep(f"gmm{iteration}", partial(update, gmm, iteration))
    return replace(model, gmm=gmm)


def extended_baum_welch(gmm: Gmm, contrast: Contrast) -> Gmm:
    """Numerator − denominator + D frames of the old Gaussian. D is at least twice what keeps σ² positive."""
    plus, minus = contrast.numerator, contrast.denominator
    difference = Moments(plus.counts - minus.counts, plus.sums - minus.sums)
    d = E * minus.counts + TAU
    for _ in range(40):
        trial = difference + Moments.drawn_from(gmm, d / 2)
        counts, (first, second) = trial.counts[:, None], trial.sums.swapaxes(0, 1)
        if not (unsafe := (counts * second <= first**2).any(axis=1) | (trial.counts <= 0)).any():
            break
        d[unsafe] *= 1.3
    return replace(from_moments(gmm, difference + Moments.drawn_from(gmm, d)), weights=gmm.weights)


def _differences(
    search: Search, hmms: Hmms, frames: Floats, alignment: Ints, boost: float
) -> tuple[Floats, Ints, Floats] | None:
    """Frames, each with a pdf and its posterior in the numerator less that in the denominator."""
    if not alignment.all() or not (found := search.lattice(Observations.plain(frames), BEAMS)):
        return None
    sound = np.where(hmms.is_speech, hmms.phones.as_neighbour[hmms.phone], 0)
    frame, pdfs, weights = occupancies(found[1], hmms.pdf, sound, alignment, boost)
    kept = np.abs(weights) > _LEAST
    return frames[frame[kept]], pdfs[kept], weights[kept]


def _unigram(data: TrainingSet) -> Fst:
    vocabulary = Vocabulary.of(data.lexicon)
    counts = Counter(
        vocabulary.number(t) for n in data.chosen for t in data.transcripts[n] if isinstance(t, str)
    )
    del counts[1]
    words, costs = np.array(list(counts)), -np.log(np.array(list(counts.values())) / counts.total())
    loops = np.zeros(len(words), np.int32)
    return assemble(loops, make_arcs(words, words, costs, loops), np.zeros(1), 0)
