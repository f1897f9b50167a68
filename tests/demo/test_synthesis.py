import importlib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import soundfile

DEMO = Path(__file__).resolve().parents[2] / "demo"


@pytest.fixture
def script(monkeypatch):
    monkeypatch.syspath_prepend(DEMO)
    return importlib.import_module("synthesise")


@pytest.mark.parametrize("tract", [17.5, 14])
def test_a_vowels_first_formant_follows_the_length_of_the_tract(script, tract):
    rng = np.random.default_rng(0)
    voice = replace(script.draw_voice(rng, 0, 1), tract=tract, pitch=40, accent=np.eye(3), sloppiness=0)
    samples = script.speak([replace(script.PHONES["AE"][0], ms=1000)], voice, rng)
    peak = np.abs(np.fft.rfft(samples)).argmax() * script.RATE / len(samples)
    assert peak == pytest.approx(690 * 17.5 / tract, abs=40)


def test_the_script_makes_the_corpus_that_is_shipped(script, tmp_path, monkeypatch):
    monkeypatch.setattr(script, "UTTERANCES", 1)
    monkeypatch.setattr(script, "VOICES", {"train": script.VOICES["train"]})
    made = {}
    monkeypatch.setattr(script, "write_opus", lambda samples, path: made.update({path: samples}))
    script.synthesise(tmp_path, script.DIFFICULTY)
    assert len(made) == script.VOICES["train"]
    for path, samples in made.items():
        shipped = DEMO / "corpus" / path.relative_to(tmp_path)
        assert path.with_suffix(".txt").read_text() == shipped.with_suffix(".txt").read_text()
        assert (
            np.corrcoef(samples, soundfile.read(shipped)[0])[0, 1] > 0.5
        )  # Opus keeps the waveform loosely.


def test_the_corpus_is_small_and_its_splits_share_no_voice():
    assert sum(path.stat().st_size for path in (DEMO / "corpus").rglob("*.*")) < 3_000_000
    voices = [path.name for path in DEMO.glob("corpus/*/*")]
    assert len(voices) == len(set(voices)) >= 30


def test_the_lexicon_holds_exactly_the_words_of_the_training_text():
    spoken = {word for path in DEMO.glob("corpus/train/*/*.txt") for word in path.read_text().split()}
    assert spoken == {line.split()[0] for line in (DEMO / "lexicon.txt").read_text().splitlines()}
