"""Finding the training utterances whose transcripts belong to other audio.

Any words can be forced on any speech, so an alignment's success says nothing. But wrong words fit much worse
than right ones. How badly they fit in this corpus is measured by aligning some utterances with others' words.
"""

import logging
from dataclasses import dataclass, replace

import numpy as np

from hubbub.acoustic.model import AcousticModel
from hubbub.acoustic.scorer import log_likelihoods
from hubbub.arrays import Floats, Ints
from hubbub.frontend.activity import LONGEST_SEGMENT
from hubbub.passes import Pass
from hubbub.training.state import TrainingSpeech, TrainingState

log = logging.getLogger(__name__)

THRESHOLD = 0.8
"""A transcript is wrong if its misfit is above this share of the median misfit of wrong ones."""
DECOYS = 40
FEWEST_DECOYS = 10
"""With fewer, nothing is left out."""
_STEP = 3
"""One frame in so many is scored."""
_MOST_FRAMES = 2000


@dataclass(frozen=True)
class MisfitAccumulator:
    utterances: dict[int, float]
    decoys: list[float]

    def __add__(self, other: "MisfitAccumulator") -> "MisfitAccumulator":
        return MisfitAccumulator(self.utterances | other.utterances, self.decoys + other.decoys)


def relative_misfit(model: AcousticModel, frames: Floats, alignment: Ints) -> float:
    """How far the aligned pdfs fall behind each frame's best: 0 not at all, and 1 as far as a random one.

    Frames count unless both the alignment and their best pdf take them for a pause.
    """
    hmms = model.hmms
    step = max(_STEP, len(frames) // _MOST_FRAMES)
    scores = log_likelihoods(model.unadapted_gmm, frames[::step])
    aligned = hmms.pdf[alignment[::step]]
    is_speech = np.isin(np.arange(hmms.pdf_count), hmms.pdf[hmms.is_speech])
    counted = np.flatnonzero(is_speech[aligned] | is_speech[scores.argmax(axis=1)])
    best = scores[counted].max(axis=1)
    by_chance = (best - scores[counted][:, is_speech].mean(axis=1)).sum()
    return float((best - scores[counted, aligned[counted]]).sum() / by_chance) if by_chance else 0.0


def _accumulate(speech: TrainingSpeech, state: TrainingState) -> MisfitAccumulator:
    data = speech.data
    features = speech.features(state)
    aligned = [n for n, span in enumerate(data.spans) if state.alignment[span].any()]

    def misfit(n: int) -> float:
        return relative_misfit(state.model, features[n], state.alignment[features.span(n)])

    misfits = dict(zip(data.chosen[aligned].tolist(), speech.workers.map(misfit, aligned), strict=True))
    return MisfitAccumulator(misfits, _decoy_misfits(speech, state.model))


def _decoy_misfits(speech: TrainingSpeech, model: AcousticModel) -> list[float]:
    """Each utterance of a sample gets the words of the next shorter one that says something else."""
    whole = speech.whole
    by_length = [n for n in whole.chosen[np.argsort(whole.lengths, kind="stable")] if whole.transcripts[n]]
    at_hand = set(speech.data.chosen.tolist())
    pairs = [
        (n, shorter)
        for shorter, n in zip(by_length, by_length[whole.copies :], strict=False)
        if whole.transcripts[n] != whole.transcripts[shorter] and len(whole.features[n]) <= LONGEST_SEGMENT
    ]
    sample = {n: shorter for n, shorter in pairs[:: len(pairs) // DECOYS + 1] if n in at_hand}
    if not sample:
        return []
    transcripts = [whole.transcripts[sample.get(n, n)] for n in range(len(whole.transcripts))]
    decoys = replace(whole, transcripts=transcripts, chosen=np.array(sorted(sample)))
    features = whole.features.project(model.projection, speech.workers, decoys.chosen)
    alignment = decoys.aligner(model.hmms, speech.workers)(features, model.unadapted_gmm)
    paths = [(features[n], alignment[span]) for n, span in enumerate(decoys.spans)]
    return [relative_misfit(model, frames, path) for frames, path in paths if path.any()]


def _update(speech: TrainingSpeech, state: TrainingState, total: MisfitAccumulator | None) -> None:
    if not total or len(total.decoys) < FEWEST_DECOYS:
        return
    wrong = float(np.median(total.decoys))
    log.debug(
        "misfit: %.3f for the transcripts, %.3f for wrong ones",
        np.median([*total.utterances.values()]),
        wrong,
    )
    state.mismatched = frozenset(n for n, misfit in total.utterances.items() if misfit > THRESHOLD * wrong)
    for n, span in zip(speech.data.chosen, speech.data.spans, strict=True):
        if n in state.mismatched:
            state.alignment[span] = 0


FIND_MISMATCHES = Pass(_accumulate, _update)
