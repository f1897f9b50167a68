from dataclasses import replace

import numpy as np
import pytest
import soundfile

from hubbub.conditions.apply import apply_condition
from hubbub.conditions.clips import responses_of
from hubbub.conditions.settings import Car, Condition, Disfluencies, Isolation, Sounds
from hubbub.corpus.audio import read_samples
from hubbub.corpus.settings import Subsets
from hubbub.corpus.utterance import WORD, Audio, Mark, Utterance
from hubbub.workers import Workers

RATE = 16000
WORDS = (Mark("one", 0.2, 0.5), Mark("two", 0.7, 1.0))


@pytest.fixture
def conditioned(tmp_path):
    """Twenty utterances of two bursts of noise, in a condition, and the samples that they all start from."""
    samples = np.random.default_rng(0).normal(0, 0.05, 2 * RATE) * np.repeat(
        [0, 1, 0, 1, 0], [3200, 4800, 3200, 4800, RATE]
    )
    soundfile.write(tmp_path / "a.wav", samples, RATE)
    audio = Audio(tmp_path / "a.wav", RATE, len(samples))
    one = Utterance(
        id="", speaker="s", words=("one", "two"), recording="a", duration=2, marks={WORD: WORDS}, audio=audio
    )
    utterances = [
        replace(one, id=f"u{n}", metadata={"microphone": "far" if n % 4 else "near"}) for n in range(20)
    ]

    def apply(sounds=Sounds(), **keys):
        changed = apply_condition(
            utterances, "test", Condition(**keys), sounds, tmp_path / "out", Workers(), {"two"}
        )
        return changed, [read_samples(u, RATE) for u in changed]

    return apply, samples


def decibels(samples):
    return 10 * np.log10(np.mean(samples**2))


def test_car_noise_has_one_of_the_ratios_and_lies_low(conditioned):
    apply, clean = conditioned
    noises = [samples - clean for samples in apply(car=Car(whine=0))[1]]
    assert {round(decibels(clean) - decibels(noise)) for noise in noises} == {20, 10, 5}
    spectrum = np.abs(np.fft.rfft(noises[0])) ** 2
    assert spectrum[:2000].sum() > 0.8 * spectrum.sum()  # Below 1 kHz.


def test_a_close_microphone_gets_less_noise_than_a_distant_one(conditioned):
    apply, clean = conditioned
    car = Car(snr=(5,), whine=0, close_gain=15)
    close = apply(car=car)[1][0] - clean
    distant = apply(car=car, distant=1)[1][0] - apply(distant=1)[1][0]
    assert [round(decibels(clean) - decibels(noise)) for noise in (close, distant)] == [20, 5]


@pytest.mark.parametrize("count", [1, 2, 3, 7])
def test_no_room_response_is_in_two_splits(tmp_path, count):
    for n in range(count):
        soundfile.write(tmp_path / f"{n}.wav", np.full(100 + n, 0.1), RATE)
    lengths = {
        split: list(map(len, responses_of(tmp_path, split, RATE))) for split in ("train", "dev", "test")
    }
    assert sorted(length for each in lengths.values() for length in each) == list(range(100, 100 + count))
    assert lengths["test"]


def test_some_files_whine(conditioned):
    spectra = np.abs(np.fft.rfft(conditioned[0](car=Car(whine=0.5))[1]))
    assert 4 < np.count_nonzero(spectra[:, 15000] > 10 * spectra[:, 14000:14900].mean(axis=1)) < 16


def test_a_room_adds_its_echo_and_no_delay(conditioned, tmp_path):
    apply, clean = conditioned
    (tmp_path / "rooms").mkdir()
    soundfile.write(tmp_path / "rooms/r.wav", np.bincount([100, 900], [0.8, 0.4]), RATE)
    echoed = clean + np.roll(clean, 800) / 2
    assert np.corrcoef(apply(Sounds(rooms=tmp_path / "rooms"), distant=1)[1][0], echoed)[0, 1] > 0.999


def test_levels_are_lowered_or_spread(conditioned):
    apply, clean = conditioned
    assert decibels(apply(gain=-18)[1][0]) == pytest.approx(decibels(clean) - 18, abs=0.01)
    peaks = 20 * np.log10(np.abs(apply(peak=(-13, 0))[1]).max(axis=1))
    assert -13 <= peaks.min() < -9 and -4 < peaks.max() <= 0


def test_a_condition_may_only_select(conditioned):
    assert len(conditioned[0](select=Subsets(test={"microphone": "near"}))[0]) == 5


def test_a_disfluent_word_is_the_isolated_one_with_speech_before_or_after(conditioned):
    apply, clean = conditioned
    (tokens, alone), (_, disfluent) = (
        apply(words=Isolation()),
        apply(words=Isolation(), disfluencies=Disfluencies()),
    )
    assert [u.words for u in tokens] == [("two",)] * 20
    np.testing.assert_allclose(alone[0][:4800], clean[11200:16000], atol=1e-4)
    before = [np.allclose(d[-len(a) :], a, atol=1e-4) for a, d in zip(alone, disfluent, strict=True)]
    assert 3 < sum(before) < 17
    for word, both, first in zip(alone, disfluent, before, strict=True):
        extra = both[: -len(word)] if first else both[len(word) :]
        assert 0.1 <= len(extra) / RATE <= 0.4 and extra.std() > 0.04
