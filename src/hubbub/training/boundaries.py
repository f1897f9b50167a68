"""Training on boundaries that have been moved to where the sound changes.

Left to themselves, the states of a phone drift into the start of the next one, and a word into the pause
after it. Each realignment would confirm that.
"""

import numpy as np

from hubbub.arrays import Floats, Ints
from hubbub.inference.boundaries import boundary_shifts
from hubbub.training.state import TrainingSpeech, TrainingState


def refine_boundaries(speech: TrainingSpeech, state: TrainingState) -> None:
    data = speech.data
    features = data.features
    hmms = state.model.hmms

    def refine(utterance: tuple[int, slice]) -> None:
        n, span = utterance
        alignment = state.alignment[span]
        if alignment[:1].any():
            frames = features[n][:, data.extractor.local_columns]
            shifts = boundary_shifts(alignment, hmms, frames, features.energy[features.span(n)])
            alignment[:] = shifted(alignment, np.flatnonzero(hmms.opens_phone[alignment]), shifts)

    speech.workers.each(refine, zip(data.chosen, data.spans, strict=True))


def shifted(alignment: Ints, phone_starts: Ints, shifts: Floats) -> Ints:
    """The same states, stretched evenly between their phone's new edges. Each keeps at least a frame."""
    frames = len(alignment)
    edges = np.append(phone_starts, frames)
    starts = np.append(np.flatnonzero(alignment % 2 == 0), frames)
    wanted = np.round(np.interp(starts, edges, edges + shifts[edges])).astype(np.int64)
    before = np.arange(len(starts))
    moved = before + np.maximum.accumulate(wanted - before).clip(0, frames - before[-1])
    entries = alignment[starts[:-1]]
    result = np.repeat(entries - 1, np.diff(moved))
    result[moved[:-1]] = entries
    return result
