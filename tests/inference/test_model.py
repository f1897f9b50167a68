from pathlib import Path

import numpy as np
import pytest
import soundfile
import soxr

from hubbub.api import InputError, Model, RawAudio, Recordings
from hubbub.search.viterbi import Search

TEST = Path(__file__).resolve().parents[2] / "demo/corpus/test"


@pytest.fixture(scope="module")
def default(demo_run):
    return Model.load(demo_run / "results/models/synthetic/default", cores=1)


@pytest.fixture(scope="module")
def robust(demo_run):
    """With events and backgrounds."""
    return Model.load(demo_run / "results/models/synthetic/robust", cores=1)


@pytest.mark.parametrize("system", ["default", "robust"])
def test_a_speakers_files_get_the_words_that_the_workflow_found(demo_run, system):
    lines = (demo_run / f"results/details/synthetic/{system}/clean/test/hypotheses.txt").read_text()
    expected = {name: words for name, *words in map(str.split, lines.splitlines())}
    model = Model.load(demo_run / f"results/models/synthetic/{system}", cores=2)
    found = list(model.transcribe_all(Recordings.find(*sorted(TEST.iterdir())[:2], speakers="folder")))
    assert len(found) == 14
    assert [each.text.split() for each in found] == [expected[each.utterance] for each in found]


def test_recognised_phones_fill_their_words(model, takes):
    for found in model.transcribe_all(Recordings.find(*(take.path for take in takes))):
        assert found.words and found.background
        for word in found.words:
            phones = [phone for phone in found.phones if word.start <= phone.start < word.end]
            assert (phones[0].start, phones[-1].end) == (word.start, word.end)
            assert 0 < word.score <= 1


def test_a_cough_is_found_where_it_was_put(robust, takes, tmp_path):
    cough = soxr.resample(*soundfile.read(sorted((TEST.parents[1] / "sounds/cough").iterdir())[0]), 16000)
    cough *= np.std(takes[0].samples) / np.std(cough)
    soundfile.write(
        path := tmp_path / "cough.wav", np.concatenate([takes[0].samples, cough, takes[1].samples]), 16000
    )
    middle = (len(takes[0].samples) + len(cough) / 2) / 16000
    for found in (robust.transcribe(path), robust.align(path, f"{takes[0].text} [cough] {takes[1].text}")):
        assert any(abs((e.start + e.end) / 2 - middle) < 0.3 for e in found.events if e.label == "cough")


def test_other_codings_rates_and_channels_give_the_same_words(model, takes, tmp_path):
    samples = takes[4].samples
    soundfile.write(tmp_path / "plain.wav", samples, 16000)
    soundfile.write(tmp_path / "bare.raw", samples, 16000, "PCM_16")
    wide = soxr.resample(samples, 16000, 44100)
    soundfile.write(tmp_path / "stereo.FLAC", np.column_stack([wide[::-1], wide]), 44100, "PCM_24")
    [bare] = model.transcribe_all(Recordings.find(tmp_path / "bare.raw", raw=RawAudio(rate=16000)))
    [second] = model.transcribe_all(Recordings.find(tmp_path / "stereo.FLAC", channel=2))
    assert bare.text == second.text == model.transcribe(tmp_path / "plain.wav").text != ""


def test_steady_noise_holds_no_words_and_aligns_with_none(model, tmp_path):
    samples = np.random.default_rng(0).normal(0, 0.1, 48000)
    soundfile.write(path := tmp_path / "nothing.wav", samples, 16000)
    assert model.transcribe(path).words == model.spot(path, ["bridge"]).words == ()
    with pytest.raises(InputError, match=r"nothing\.wav"):
        model.align(path, "ben had gold pins")


def test_a_filter_bank_model_hears_telephone_audio_over_the_bands_that_it_has(tiny, takes, tmp_path, caplog):
    soundfile.write(path := tmp_path / "phone.wav", soxr.resample(takes[4].samples, 16000, 8000), 8000)
    found = Model.load(tiny.with_name("version2")).transcribe(path)
    assert sum(word in takes[4].text.split() for word in found.text.split()) >= 6
    assert not caplog.text
    Model.load(tiny).transcribe(path)
    assert "8000 Hz" in caplog.text


def test_a_wrong_word_is_doubted_and_the_right_ones_are_not(default, takes):
    words = takes[4].text.split()
    assert default.align(takes[4].path, " ".join(words).upper() + "!").doubts == ()
    doubts = default.align(takes[4].path, " ".join([*words[:3], "yellow church", *words[5:]])).doubts
    assert any(doubt.label in ("poor fit: yellow", "poor fit: church") for doubt in doubts)


def test_new_words_are_pronounced_as_training_did_or_as_the_user_says(tiny, model, takes, tmp_path):
    take, text = takes[4], takes[4].text.replace("sold", "bold").replace("nine", "9")
    spelt = Model.load(tiny.with_name("version2")).align(take.path, text)
    assert spelt.guessed["bold"] == tuple("bold")
    guessed = model.align(take.path, text)
    assert guessed.text == text and guessed.guessed["bold"] and guessed.guessed["9"] == ()
    assert "no pronunciation: 9" in [doubt.label for doubt in guessed.doubts]

    listed = dict(line.split("\t")[::2] for line in (tiny / "lexicon.txt").read_text().splitlines())
    (user_lexicon := tmp_path / "own.dict").write_text(f"BOLD {listed['sold']}\n9 {listed['nine']}\n")
    found = Model.load(tiny, lexicon=user_lexicon).align(take.path, text)
    assert not found.guessed and found.phones == model.align(take.path, take.text).phones
    user_lexicon.write_text("bold ʙ ɔ ʟ ɖ\n")
    with pytest.raises(InputError, match="lacks the phones"):
        Model.load(tiny, lexicon=user_lexicon).align(take.path, text)


def test_keywords_and_phrases_are_spotted_where_they_are_said(default, takes, session):
    words = default.align(session.path, " ".join(session.words)).words
    said = [word for word in words if word.label == "today"]
    hits = default.spot(session.path, ["Today"]).words
    true = [hit for hit in hits if any(abs(hit.start - word.start) < 0.1 for word in said)]
    assert len(true) >= 0.6 * max(len(said), len(hits)) > 0
    assert [hit.label for hit in default.spot(takes[4].path, ["ten goats", "yellow bridge"]).words] == [
        "ten goats"
    ]


def test_a_word_that_was_not_said_as_prompted_is_rejected(default, takes):
    found = default.assess(takes[4].path, takes[4].text.replace("goats", "ships"))
    verdicts = {verdict.word: verdict.accepted for verdict in found.verdicts}
    assert not verdicts.pop("ships") and np.mean(list(verdicts.values())) > 0.7
    assert min(found.words, key=lambda word: word.score).label == "ships"


def test_speech_that_cannot_be_decoded_is_a_failure(model, takes, monkeypatch):
    monkeypatch.setattr(Search, "lattice", lambda *_: None)
    [transcript] = model.transcribe_all(Recordings.find(takes[4].path))
    assert transcript.failure == "a stretch of speech could not be decoded"
    assert [doubt.label for doubt in transcript.doubts] == ["not decoded"]
