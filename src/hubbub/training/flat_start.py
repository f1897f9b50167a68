"""The first alignment, made without a model."""

import numpy as np

from hubbub.arrays import Flags, Floats, Ints, runs_of
from hubbub.training.state import TrainingSpeech, TrainingState

PAUSE_LEVEL = 0.35
"""A pause stays below this share of the way from an utterance's noise floor to its peaks, in dB."""
SHORTEST_PAUSE = 20
"""Frames, between words. Less may be the closure of a plosive."""
SHORTEST_SOUND = 5
"""Frames. Less is a click within a pause."""


def flat_start(speech: TrainingSpeech, state: TrainingState) -> None:
    """Give each utterance's pauses to silence, and share the rest equally among the states of its words.

    Words take their pronunciations in turn. An utterance with fewer frames than states stays unaligned.
    """
    hmms = state.model.hmms
    data = speech.data
    transcripts, lexicon_fst = data.labelled(hmms.phones, trusting=True)
    entry_ids = [np.flatnonzero(hmms.phone == phone)[1::2] for phone in range(len(hmms.phones))]
    silence = entry_ids[1]
    state.alignment = np.zeros(data.frame_count, np.int32)
    for n, (words, span) in enumerate(zip(transcripts, data.spans, strict=True)):
        first = lexicon_fst.bounds[list(words)]
        choices = lexicon_fst.bounds[1:][list(words)] - first
        phones = lexicon_fst.symbols[first + n % choices]
        ids = np.concatenate([silence[:0], *(entry_ids[phone] for phone in phones[phones > 0])])
        paused = find_pauses(data.features.energy[data.features.span(data.chosen[n])])
        if not paused.any() or not 0 < len(ids) <= np.count_nonzero(~paused):
            paused[:] = False
            ids = np.concatenate([silence, ids, silence])
        alignment = state.alignment[span]
        if len(alignment) >= len(ids):
            alignment[~paused] = _share_equally(ids, int((~paused).sum()))
            for start, end in runs_of(paused):
                alignment[start:end] = _share_equally(silence, end - start)


def find_pauses(energy: Floats) -> Flags:
    """By level alone. Digital silence is NaN."""
    if np.isnan(energy).all():
        return np.zeros(len(energy), bool)
    floor, peak = np.nanpercentile(energy, [5, 95])
    quiet: Flags = ~(energy > floor + PAUSE_LEVEL * (peak - floor))
    for start, end in runs_of(~quiet):
        quiet[start:end] = end - start < SHORTEST_SOUND
    for start, end in runs_of(quiet):
        quiet[start:end] = end - start >= SHORTEST_PAUSE or start == 0 or end == len(quiet)
    return quiet


def _share_equally(entry_ids: Ints, frames: int) -> Ints:
    """A state's self-loop has the transition id before the one that enters it."""
    visited = np.arange(frames) * len(entry_ids) // frames
    ids: Ints = entry_ids[visited] - (np.diff(visited, prepend=-1) == 0)
    return ids
