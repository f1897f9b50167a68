"""An encoder under the whole pipeline: a random one that needs no download, and Whisper."""

import json
import shutil
from difflib import SequenceMatcher

import numpy as np
import pytest
import soundfile
import soxr

from hubbub.api import Model, Recordings
from hubbub.cli.__main__ import main
from hubbub.encoder.hub import fetch_encoder
from hubbub.errors import InputError


@pytest.fixture(scope="module")
def encoded(new_run, config, random_encoder):
    run = new_run()
    frontend = {"encoder": str(random_encoder()), "bottleneck": {"passes": 3, "dim": 16}}
    systems = {
        "neural": {"frontend": frontend, "train": {"stage": "lda_mllt"}},
        "narrow": {"frontend": frontend, "train": {"stage": "lda_mllt"}, "decode": {"beam": 9}},
    }
    run(config | {"systems": systems})
    run.model = run.folder / "results/models/c/neural"
    return run


def hypotheses(run, system, condition="clean"):
    lines = (
        (run.folder / f"results/details/c/{system}/{condition}/test/hypotheses.txt").read_text().splitlines()
    )
    return [line.split("\t")[1] for line in lines]


def audio_of(config):
    return Recordings.find(f"{config['corpora']['c']['path']}/test", speakers="one")


def test_systems_share_the_states_and_the_network(encoded):
    rules = [step.partition("/")[0] for step in encoded.stamps()]
    assert [rules.count(rule) for rule in ("download", "encode", "train_bottleneck")] == [1, 2, 1]
    assert encoded.wer()["neural", "clean"] < 40


def test_kaldi_makes_a_networks_examples_of_the_features(encoded, kaldi):
    flags = [f"--configfile={encoded.folder}/config.yaml", f"--directory={encoded.folder}", "--system=neural"]
    assert main(["export", "kaldi", *flags, f"--output={kaldi.folder}"]) == 0
    assert kaldi("feat-to-dim scp:data/train/feats.scp -") == "29\n"
    assert kaldi.count_network_frames() > 10_000


def test_the_stored_model_names_its_encoder_and_no_path(encoded):
    card = json.loads((encoded.model / "encoder.json").read_text())
    assert (card["name"], card["revision"], card["layers"]) == ("tiny-whisper", None, [2])
    assert json.loads((encoded.model / "model.json").read_text())["frontend"]["encoder"] == "tiny-whisper"


def test_a_stored_model_gives_the_words_of_its_run_in_shards_too(encoded, new_run, config):
    run = new_run()
    run(config | {"systems": {"stored": {"train": {"start": str(encoded.model)}}}, "shards": 2})
    assert hypotheses(run, "stored") == hypotheses(encoded, "neural")


def test_another_network_is_refused(encoded, tmp_path):
    folder = shutil.copytree(encoded.model, tmp_path / "model")
    (folder / "bottleneck.net").write_bytes((folder / "bottleneck.net").read_bytes()[:-4] + bytes(4))
    with pytest.raises(InputError, match=r"bottleneck\.net: the model is damaged"):
        Model.load(folder)


def test_a_failed_download_says_what_to_fetch_and_where_to_put_it(new_run, config, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    output = new_run()(
        config | {"systems": {"a": {"frontend": {"encoder": "nobody/nothing"}}}}, succeeds=False
    )
    assert "model.safetensors from https://huggingface.co/nobody/nothing" in output
    assert "Traceback" not in output


@pytest.fixture(scope="module")
def whisper(new_run, config, demo):
    try:
        fetch_encoder("openai/whisper-tiny", [])
    except InputError:
        pytest.skip("needs openai/whisper-tiny, which could not be downloaded")
    run = new_run()
    system = {
        "frontend": {"encoder": "openai/whisper-tiny", "bottleneck": {"passes": 4}},
        "train": {"condition": "messy"},
        "backgrounds": {"switch_cost": 20},
        "spot": {"words": ["yellow"]},
        "assess": True,
    }
    sounds = {"events": {"breath": f"{demo}/sounds/breath"}, "backgrounds": {"music": f"{demo}/sounds/music"}}
    conditions = {"messy": {"events": {}, "backgrounds": {}}}
    run(config | {"systems": {"whisper": system}, "sounds": sounds, "conditions": conditions})
    run.model = Model.load(run.folder / "results/models/c/whisper")
    return run


def test_events_and_backgrounds_work_on_top_of_whisper(whisper):
    assert whisper.wer()["whisper", "clean"] < 35  # Five training speakers leave many errors.
    assert whisper.wer()["whisper", "messy"] < 45
    assert whisper.metric("background_accuracy")["whisper", "messy"] > 70
    assert " breath" in (whisper.folder / "results/details/c/whisper/messy/test/events.ctm").read_text()


def test_every_command_works_with_whisper(whisper, config):
    transcripts = list(whisper.model.transcribe_all(audio_of(config)))
    assert [each.text for each in transcripts] == hypotheses(whisper, "whisper")
    first = max(transcripts, key=lambda each: len(each.words))
    aligned = whisper.model.align(first.path, first.text)
    assert [word.start for word in aligned.words] == pytest.approx(
        [word.start for word in first.words], abs=0.1
    )
    assert len(whisper.model.assess(first.path, first.text).verdicts) == len(first.words)
    keyword = max(first.text.split(), key=len)
    assert keyword in whisper.model.spot(first.path, [keyword], threshold=-4).text


def test_a_stream_gives_each_utterances_final_result(whisper, config):
    transcripts = list(whisper.model.transcribe_all(audio_of(config)))[:5]
    parts = [soxr.resample(*soundfile.read(each.path, dtype="float32"), 16000) for each in transcripts]
    samples = np.concatenate([np.pad(part, (0, 32000)) for part in parts])
    samples += np.random.default_rng(0).normal(0, 1e-3, len(samples)).astype("f")
    results = list(whisper.model.stream(np.array_split(samples, 77)))
    assert len(results) == 5
    assert not any(each.partial for each in results)
    for streamed, whole in zip(results, transcripts, strict=True):
        assert SequenceMatcher(None, streamed.text.split(), whole.text.split()).ratio() > 0.6
