"""Turning an encoder's published weights into one graph for ONNX Runtime, from samples to states.

This is all that depends on the family. With 8-bit weights the graph is twice as fast as PyTorch, and it
opens in a fraction of the time that PyTorch takes to import.
"""

import logging
import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import Tensor, nn

from hubbub.files import replacing

_SAFELY: dict[str, Any] = {"use_safetensors": True, "trust_remote_code": False, "local_files_only": True}
_HOP = 160
_WINDOW = 400


class Whisper(nn.Module):  # type: ignore[misc]
    """Its encoder, over as many positions as the audio has, in place of 30 s."""

    def __init__(self, model: Any, depth: int) -> None:
        super().__init__()
        self.encoder = model.get_encoder()
        self.depth = depth
        phases = 2 * np.pi * np.outer(np.arange(_WINDOW // 2 + 1), np.arange(_WINDOW)) / _WINDOW
        fourier = np.vstack([np.cos(phases), np.sin(phases)]) * np.hanning(_WINDOW + 1)[:-1]
        mel = transformers.WhisperFeatureExtractor(model.config.num_mel_bins).mel_filters.T
        # As convolutions, these two keep their full precision.
        self.fourier = torch.tensor(fourier[:, None], dtype=torch.float32)
        self.mel = torch.tensor(np.hstack([mel, mel])[..., None], dtype=torch.float32)

    def forward(self, samples: Tensor) -> list[Tensor]:
        padded = nn.functional.pad(samples[:, None], (_WINDOW // 2, _WINDOW // 2))
        spectrum = nn.functional.conv1d(padded, self.fourier, stride=_HOP)
        bels = nn.functional.conv1d(spectrum * spectrum, self.mel).clamp(min=1e-10).log() / np.log(10)
        state = torch.maximum(bels, bels.max() - 8) / 4 + 1
        for convolution in (self.encoder.conv1, self.encoder.conv2):
            state = nn.functional.gelu(convolution(state))
        states = [state.transpose(1, 2) + self.encoder.embed_positions.weight[: state.shape[2]]]
        for layer in self.encoder.layers[: self.depth]:
            states.append(layer(states[-1], None))
        return states


class Wav2Vec2(nn.Module):  # type: ignore[misc]
    """And its kin, which take the samples themselves: XLS-R, MMS, HuBERT and WavLM."""

    def __init__(self, model: Any, normalises: bool) -> None:
        super().__init__()
        self.model = model
        self.normalises = normalises

    def forward(self, samples: Tensor) -> list[Tensor]:
        if self.normalises:
            samples = samples - samples.mean()
            samples = samples / ((samples * samples).mean() + 1e-7).sqrt()
        return list(self.model(samples, output_hidden_states=True).hidden_states)


class ChosenLayers(nn.Module):  # type: ignore[misc]
    """[1, samples] → [frames, layers × width]. Each layer's state has a mean of 0 and a variance of 1."""

    def __init__(self, family: nn.Module, layers: Sequence[int], width: int) -> None:
        super().__init__()
        self.family = family
        self.layers = layers
        self.width = width

    def forward(self, samples: Tensor) -> Tensor:
        states = self.family(samples)
        return torch.cat([nn.functional.layer_norm(states[n][0], [self.width]) for n in self.layers], dim=1)


class FrameScaled(nn.Module):  # type: ignore[misc]
    """A linear layer that sees each frame at the same peak.

    A few frames have huge activations, which would leave no bits for the others.
    """

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.linear = linear

    def forward(self, values: Tensor) -> Tensor:
        peaks = values.amax(dim=-1, keepdim=True).clamp(min=1.0)
        return nn.functional.linear(values / peaks, self.linear.weight) * peaks + self.linear.bias


def load_module(folder: Path, layers: Sequence[int]) -> ChosenLayers:
    """It reads no pickle, and runs no code from the folder."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    model, report = transformers.AutoModel.from_pretrained(
        folder, attn_implementation="eager", dtype=torch.float32, output_loading_info=True, **_SAFELY
    )
    if lacking := [key for key in report["missing_keys"] if not key.startswith(("decoder.", "masked_spec"))]:
        raise ValueError(f"its weights lack {lacking[0]}")
    for name, module in list(model.named_modules()):
        if name.endswith((".fc2", ".output_dense")):
            model.set_submodule(name, FrameScaled(module))
    family: nn.Module
    if model.config.model_type == "whisper":
        family = Whisper(model, max(layers))
    else:
        preprocessor = transformers.Wav2Vec2FeatureExtractor.from_pretrained(folder, local_files_only=True)
        family = Wav2Vec2(model, preprocessor.do_normalize)
    return ChosenLayers(family, layers, model.config.hidden_size).eval()  # type: ignore[no-any-return]


def convert(folder: Path, layers: Sequence[int], path: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings(action="ignore"), torch.no_grad():
        exact = Path(scratch, "exact.onnx")
        torch.onnx.export(
            load_module(folder, layers),
            (torch.zeros(1, 16_000),),
            str(exact),
            input_names=["samples"],
            output_names=["states"],
            dynamic_axes={"samples": {1: "samples"}, "states": {0: "frames"}},
            opset_version=20,
            dynamo=False,
        )
        logging.disable(logging.WARNING)  # The quantiser advises on each tensor.
        try:
            with replacing(path) as draft:
                # With 7 bits, the sums cannot overflow on processors that add them in 16.
                quantize_dynamic(
                    exact, draft, ["MatMul"], per_channel=True, reduce_range=True, weight_type=QuantType.QInt8
                )
        finally:
            logging.disable(logging.NOTSET)
