import csv
import importlib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import soundfile

from hubbub.corpus.audio import powers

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


def test_the_script_makes_the_clips_that_are_shipped(script, tmp_path, monkeypatch):
    noises, made = importlib.import_module("noises"), {}
    monkeypatch.setattr(noises, "write_opus", lambda samples, path: made.update({path: samples}))
    noises.synthesise(tmp_path)
    shipped = {path.relative_to(DEMO / "sounds"): path for path in DEMO.glob("sounds/*/*")}
    assert shipped.keys() == {path.relative_to(tmp_path) for path in made}
    for name, path in shipped.items():
        made_power, power = (powers(s, 800) for s in (made[tmp_path / name], soundfile.read(path)[0]))
        assert np.corrcoef(made_power, power)[0, 1] > 0.8


def test_the_demos_robust_system_makes_far_fewer_errors_in_noise(demo_run):
    with (demo_run / "results/tables/wer.tsv").open() as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["split"] == "test"]
    wer = {(row["system"], row["condition"]): float(row["wer"]) for row in rows}
    assert wer["default", "clean"] < 6
    assert wer["robust", "noisy"] < 0.6 * wer["default", "noisy"]
