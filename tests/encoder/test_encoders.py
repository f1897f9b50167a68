import json
import shutil

import numpy as np
import pytest
import torch
import transformers

from hubbub.encoder import RATE, session
from hubbub.encoder.hub import LOCAL_COPY, fetch_encoder, stored_encoder
from hubbub.encoder.session import SHIFT, EncoderSession
from hubbub.errors import InputError
from hubbub.workers import Workers


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


def noise(seconds):
    loudness = np.repeat(np.random.default_rng(1).uniform(0.01, 0.2, round(seconds * 10)), RATE // 10)
    return (loudness * np.random.default_rng(0).normal(size=len(loudness))).astype("f")


@pytest.mark.parametrize("family", ["whisper", "wav2vec2", "hubert", "wavlm"])
def test_the_states_are_those_of_the_published_implementation(family, random_encoder, monkeypatch):
    folder = random_encoder(family)
    samples = noise(29.9 if family == "whisper" else 3)  # The published Whisper pads to 30 s.
    monkeypatch.setattr(session, "WINDOW", 1500)
    states = EncoderSession(fetch_encoder(folder, [1]).graph)(samples)
    inputs = transformers.AutoFeatureExtractor.from_pretrained(folder)(
        samples, sampling_rate=RATE, return_tensors="pt"
    )
    model = transformers.AutoModel.from_pretrained(folder)
    with torch.no_grad():
        expected = (model.encoder if family == "whisper" else model)(
            **inputs, output_hidden_states=True
        ).hidden_states[1][0]
    expected = torch.nn.functional.layer_norm(expected, expected.shape[1:]).numpy()
    assert len(states) == len(samples) // SHIFT
    assert np.std(states[: len(expected)] - expected[: len(states)]) < 0.1


def test_audio_of_any_length_gets_states_without_a_seam_on_any_number_of_cores(random_encoder):
    encode = EncoderSession(fetch_encoder(random_encoder(), []).graph)
    for count in (0, 1, SHIFT - 1, SHIFT, 3 * SHIFT + 5):
        assert encode(noise(1)[:count]).shape == (count // SHIFT, encode.dim)
    tone = np.sin(np.arange(70 * RATE) * 2 * np.pi / 80).astype("f")
    states = encode(tone)
    assert np.array_equal(states, encode(tone, Workers(2)))
    steps = np.linalg.norm(np.diff(states.astype("f"), axis=0), axis=1)[5:-5]
    assert steps.max() < 2 * np.median(steps)


def test_a_stored_model_finds_its_weights_again_and_refuses_others(random_encoder, tmp_path):
    card = fetch_encoder(random_encoder(), [])
    card.write(tmp_path)
    assert stored_encoder(tmp_path) == card
    card.graph.unlink()
    with pytest.raises(InputError, match="Copy or link its folder"):
        stored_encoder(tmp_path)
    shutil.copytree(random_encoder(seed=1), tmp_path / LOCAL_COPY)
    with pytest.raises(InputError, match="these are not the weights"):
        stored_encoder(tmp_path)
    shutil.copytree(random_encoder(), tmp_path / LOCAL_COPY, dirs_exist_ok=True)
    assert stored_encoder(tmp_path).graph.exists()


def test_a_folder_that_cannot_serve_is_refused_with_the_cause(random_encoder):
    folder = random_encoder()
    with pytest.raises(InputError, match="the layers 1 to 2"):
        fetch_encoder(folder, [3])
    weights = folder / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:5000])
    with pytest.raises(InputError, match="cannot be loaded"):
        fetch_encoder(folder, [])
    weights.rename(folder / "pytorch_model.bin")
    with pytest.raises(InputError, match="reads no other weights"):
        fetch_encoder(folder, [])
    (folder / "config.json").write_text(
        json.dumps({"model_type": "custom", "auto_map": {"AutoModel": "code.Model"}})
    )
    with pytest.raises(InputError, match="`custom` is no encoder that hubbub knows"):
        fetch_encoder(folder, [])
