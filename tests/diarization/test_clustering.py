from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import multivariate_normal

from hubbub.arrays import bounds_of
from hubbub.diarization import gaussians
from hubbub.diarization.clustering import CEPSTRA, SpokenWords, best_labels, cluster_speakers
from hubbub.diarization.verification import PhoneMeans
from hubbub.inference.diarizer import cut_at_changes

QUICK = settings(derandomize=True, max_examples=40, deadline=None)
SEEDS = st.integers(0, 2**32 - 1)


def simulated(speakers, pitch=0):
    """Words of three phones. With `pitch`, the higher cepstra of every other 20 words are moved."""
    random = np.random.default_rng(0)
    phones = np.repeat(random.integers(10, size=3 * len(speakers)), 10)
    voices, sounds = random.normal(0, 0.8, (4, CEPSTRA)), random.normal(0, 1, (10, CEPSTRA))
    cepstra = sounds[phones] + voices[np.repeat(speakers, 30)] + random.normal(size=(len(phones), CEPSTRA))
    cepstra[np.arange(len(phones)) // 600 % 2 == 1, 13:] += pitch
    gaps = np.zeros(len(speakers) - 1, int)
    return SpokenWords(cepstra.astype(np.float32), phones, bounds_of([30] * len(speakers)), gaps)


@QUICK
@given(SEEDS, st.integers(1, 6), st.integers(1, 3))
def test_the_viterbi_path_is_the_best_of_all(seed, words, clusters):
    random = np.random.default_rng(seed)
    scores, costs = random.normal(size=(words, clusters)), random.uniform(0, 2, words - 1)

    def total(labels):
        return scores[np.arange(words), labels].sum() - costs @ (np.diff(labels) != 0)

    best = max(map(total, product(range(clusters), repeat=words)))
    assert total(best_labels(scores, costs)) == pytest.approx(best)


@QUICK
@given(SEEDS)
def test_scatters_give_the_likelihoods_of_the_frames_themselves(seed):
    frames = np.random.default_rng(seed).normal(size=(60, 3)) + np.repeat([0, 2], 30)[:, None]
    scatters = gaussians.scatters_of(frames, np.arange(0, 61, 10))
    found = gaussians.log_likelihoods(scatters, gaussians.pooled(scatters, np.repeat([0, 1], 3)))
    centred = frames - frames.mean(axis=0)
    white = centred @ gaussians.whitening(centred)
    assert np.cov(white.T, bias=True) == pytest.approx(np.eye(3), abs=0.01)
    for cluster, half in enumerate(np.split(white, 2)):
        prior = gaussians.PRIOR_FRAMES
        covariance = (30 * np.cov(half.T, bias=True) + prior * np.eye(3)) / (30 + prior)
        expected = multivariate_normal(half.mean(axis=0), covariance).logpdf(white) + 1.5 * np.log(2 * np.pi)
        assert found[:, cluster] == pytest.approx(expected.reshape(6, 10).sum(axis=1), abs=1e-3)


def test_the_distance_is_that_of_the_voices_whatever_phones_they_say():
    random = np.random.default_rng(0)
    labels = np.repeat([0, 1, 2], 8000)
    phones = (random.random(len(labels)) < np.array([0.2, 0.8, 0.5])[labels]).astype(int)
    cepstra = random.normal(size=(len(labels), CEPSTRA)) + 5 * phones[:, None]
    cepstra[labels == 2, 3] += 2
    distances = PhoneMeans(cepstra, phones).distances(labels)
    assert distances[[0, 0, 1], [1, 2, 2]] == pytest.approx([0, 4, 4], abs=0.2)


@pytest.mark.parametrize(
    "turns", [[0] * 9, [0, 1] * 5, [0, 1, 2, 1, 3, 0, 2, 3, 1, 2, 0, 3], [0] * 40 + [1] * 2]
)
def test_voices_are_counted_and_numbered_as_they_first_speak(turns):
    speakers = np.repeat(turns, 17)
    assert cluster_speakers(simulated(speakers)).tolist() == speakers.tolist()


def test_a_change_of_pitch_makes_no_new_speaker_unless_two_are_asked_for():
    words = simulated(np.zeros(200, int), pitch=2)
    assert not cluster_speakers(words).any()
    assert cluster_speakers(words, 2).tolist() == (np.arange(200) // 20 % 2).tolist()


@pytest.mark.parametrize("count", [1, 2, 6, 7, 13])
def test_a_few_words_are_one_speakers(count):
    assert cluster_speakers(simulated(np.zeros(count, int))).tolist() == [0] * count


@QUICK
@given(st.lists(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 2)), max_size=5), max_size=4))
def test_cuts_keep_every_frame_and_give_each_word_to_its_speaker(layout):
    stretches, edges, now = [], [], 0
    for words in layout:
        first = now = now + 20
        for gap, _ in words:
            edges.append((now + gap, now := now + gap + 5))
        stretches.append(range(first, now := now + 1))
    speakers = np.array([speaker for words in layout for _, speaker in words], int)
    turns = list(cut_at_changes(stretches, np.reshape(edges, (-1, 2)), speakers))
    assert [frame for part, _ in turns for frame in part] == [frame for part in stretches for frame in part]
    for (first, end), speaker in zip(edges, speakers, strict=True):
        assert [who for part, who in turns if first in part and end - 1 in part] == [speaker]
