"""The first alignment, made without any model."""

import numpy as np

from hubbub.training.state import TrainingSpeech, TrainingState


def flat_start(speech: TrainingSpeech, state: TrainingState) -> None:
    """Share each utterance equally among the states of its words, with silence at both ends.

    Words take their pronunciations in turn. An utterance with fewer frames than states stays unaligned.
    """
    hmms = state.model.hmms
    transcripts, lexicon_fst = speech.data.labelled(hmms.phones, trusting=True)
    entry_ids = [np.flatnonzero(hmms.phone == phone)[1::2] for phone in range(len(hmms.phones))]
    bounds = speech.data.bounds
    state.alignment = np.zeros(bounds[-1], np.int32)
    for n, words in enumerate(transcripts):
        first = lexicon_fst.bounds[list(words)]
        choices = lexicon_fst.bounds[1:][list(words)] - first
        phones = lexicon_fst.symbols[first + n % choices]
        ids = np.concatenate([entry_ids[phone] for phone in (1, *phones[phones > 0], 1)])
        frames = bounds[n + 1] - bounds[n]
        if frames >= len(ids):
            visited = np.arange(frames) * len(ids) // frames
            state.alignment[bounds[n] : bounds[n + 1]] = ids[visited] - (np.diff(visited, prepend=-1) == 0)
