"""What the score regressor sees of a phone: its likelihoods, or a network's outputs for it."""

import numpy as np

from hubbub.arrays import Floats
from hubbub.assessment.gop import PhoneLikelihoods
from hubbub.encoder import RATE
from hubbub.encoder.session import SHIFT
from hubbub.frontend.settings import FRAME_SECONDS


def likelihood_features(likelihoods: PhoneLikelihoods) -> Floats:
    """[phones, features]"""
    frames = likelihoods.frames
    ranks = (likelihoods.rivals > likelihoods.expected[:, None]).sum(axis=1)
    softened = likelihoods.expected / 10 - np.logaddexp.reduce(likelihoods.rivals / 10, axis=1)
    measures = np.column_stack(
        [
            likelihoods.margin / frames,
            softened,
            (likelihoods.expected - likelihoods.free) / frames,
            likelihoods.expected / frames,
            np.log1p(ranks),
            np.log(frames),
        ]
    )
    against = (likelihoods.rivals - likelihoods.expected[:, None]) / frames[:, None]
    return np.column_stack([_in_context(likelihoods, measures), against]).astype(np.float32)


def network_features(likelihoods: PhoneLikelihoods, outputs: Floats) -> Floats:
    """[phones, features]. outputs: [phones, 2 × sounds + 1], from the network on `pooled_states`.

    Those are a logit for each sound, a share of the score for each sound, and a share for all.
    """
    phones = np.arange(len(outputs))
    logits, shares = np.split(outputs[:, :-1], 2, axis=1)
    log_posterior = logits[phones, likelihoods.sound] - np.logaddexp.reduce(logits, axis=1)
    score = shares[phones, likelihoods.sound] + outputs[:, -1]
    measures = np.column_stack([log_posterior, score, np.log(likelihoods.frames)])
    return _in_context(likelihoods, measures).astype(np.float32)


def pooled_states(likelihoods: PhoneLikelihoods, states: Floats) -> Floats:
    """[phones, dim]: the mean of the utterance's `states` that each phone touches."""
    times = np.array([(mark.start, mark.end) for mark in likelihoods.phones]) * RATE / SHIFT
    firsts = np.minimum(times[:, 0].astype(int), len(states) - 1)
    ends = np.ceil(times[:, 1]).astype(int)
    return np.array([states[a:b].mean(axis=0, dtype=np.float32) for a, b in zip(firsts, ends, strict=True)])


def _in_context(likelihoods: PhoneLikelihoods, measures: Floats) -> Floats:
    """Each phone's measures, and then the same of its neighbours, its word and its utterance."""
    padded = np.pad(measures, ((1, 1), (0, 0)), "edge")
    lengths = np.diff(likelihoods.word_starts, append=len(measures))
    word = np.repeat(np.add.reduceat(measures, likelihoods.word_starts) / lengths[:, None], lengths, axis=0)
    starts, ends = np.array([mark[1:] for mark in likelihoods.phones]).T
    gaps = np.concatenate([[0], starts[1:] - ends[:-1], [0]])
    extra = sum(mark.end - mark.start for mark in likelihoods.extras) / FRAME_SECONDS
    fluency = [gaps.mean(), extra / likelihoods.frames.sum(), len(measures)]
    whole = np.tile([*measures.mean(axis=0), *measures.std(axis=0), *fluency], (len(measures), 1))
    place = [likelihoods.sound, gaps[:-1], gaps[1:], np.repeat(lengths, lengths)]
    return np.column_stack([*place, measures, padded[:-2], padded[2:], word, whole])
