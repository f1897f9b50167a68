"""Finding an encoder's weights, and keeping its converted graph in the user's cache."""

import json
import logging
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from hubbub.digests import digest_of, file_digest
from hubbub.environment import cache_folder
from hubbub.errors import InputError

log = logging.getLogger(__name__)

CARD = "encoder.json"
GRAPH = "encoder.onnx"
LOCAL_COPY = "encoder"
"""A folder of this name in a stored model's may hold the encoder."""
FAMILIES = ("whisper", "wav2vec2", "hubert", "wavlm")
"""By `model_type`. XLS-R and MMS are of the second."""
MOST_VALUES = 2560
"""Of a state, in all its layers. At two bytes each, an hour takes under 1 GB."""
_FILES = ("config.json", "preprocessor_config.json", "model.safetensors.index.json", "model*.safetensors")


@dataclass(frozen=True)
class EncoderCard:
    """Which weights a network was trained on."""

    name: str
    """On Hugging Face, or else its folder's."""
    revision: str | None
    """None for a folder."""
    digest: str
    layers: tuple[int, ...]

    def write(self, folder: Path) -> None:
        (folder / CARD).write_text(json.dumps(asdict(self), indent=2) + "\n")

    @classmethod
    def read(cls, folder: Path) -> "EncoderCard":
        stored = json.loads((folder / CARD).read_bytes())
        return cls(stored["name"], stored["revision"], stored["digest"], tuple(map(int, stored["layers"])))

    @property
    def graph(self) -> Path:
        return cache_folder() / "encoders" / f"{digest_of([self.digest, self.layers])}.onnx"


def fetch_encoder(encoder: Path | str, layers: Sequence[int]) -> EncoderCard:
    """From a folder, or by name. Afterwards its `graph` is there."""
    if isinstance(encoder, Path):
        folder, name, revision = encoder, encoder.name, None
    else:
        folder = _download(encoder, None, "a folder, and name that as `encoder`")
        name, revision = encoder, folder.name
    chosen = choose_layers(folder, layers)
    card = EncoderCard(name, revision, _digest(folder), chosen)
    _convert(folder, card)
    return card


def stored_encoder(model: Path) -> EncoderCard:
    """The one that a stored model was trained on. Afterwards its `graph` is there."""
    card = EncoderCard.read(model)
    if card.graph.exists():
        return card
    folder = model / LOCAL_COPY
    if not folder.exists():
        if not card.revision:
            raise InputError(f"{model} needs the encoder `{card.name}`. Copy or link its folder to {folder}.")
        folder = _download(card.name, card.revision, str(folder))
    if _digest(folder) != card.digest:
        raise InputError(f"{folder}: these are not the weights of `{card.name}` that {model} was trained on.")
    _convert(folder, card)
    return card


def choose_layers(folder: Path, asked: Sequence[int]) -> tuple[int, ...]:
    """By default Whisper's top layer. That of the other families is fitted to their pretraining task."""
    try:
        config = json.loads((folder / "config.json").read_bytes())
        family = config["model_type"]
        if family not in FAMILIES:
            raise InputError(f"{folder}: `{family}` is no encoder that hubbub knows: {', '.join(FAMILIES)}.")
        keys = ("encoder_layers", "d_model") if family == "whisper" else ("num_hidden_layers", "hidden_size")
        depth, width = (int(config[key]) for key in keys)
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"{folder}: this is no encoder, as its config.json cannot be read ({error})."
        ) from None
    most = MOST_VALUES // width
    if asked and (max(asked) > depth or len(asked) > most):
        raise InputError(
            f"`layers`: this encoder has the layers 1 to {depth}, and {most} at most may be chosen."
        )
    usual = [depth] if family == "whisper" else [max(round(depth * share), 1) for share in (5 / 6, 4 / 6)]
    return tuple(sorted(set(asked or usual[:most])))


def _download(name: str, revision: str | None, elsewhere: str) -> Path:
    """Into the hub's usual cache. What is cached already takes no network."""
    import huggingface_hub.errors
    import huggingface_hub.utils

    huggingface_hub.utils.disable_progress_bars()
    log.info("Fetching %s from Hugging Face, unless it is cached.", name)
    try:
        return Path(huggingface_hub.snapshot_download(name, revision=revision, allow_patterns=list(_FILES)))
    except (OSError, ValueError, huggingface_hub.errors.HfHubHTTPError) as error:
        raise InputError(
            f"The encoder `{name}` could not be downloaded ({_cause(error)}). Fetch config.json, "
            f"preprocessor_config.json and model.safetensors from https://huggingface.co/{name}/tree/"
            f"{revision or 'main'} into {elsewhere}."
        ) from None


def _digest(folder: Path) -> str:
    if not any(folder.glob("model*.safetensors")):
        raise InputError(
            f"{folder} has no model.safetensors. hubbub reads no other weights, as they could run code."
        )
    files = sorted(path for pattern in _FILES for path in folder.glob(pattern))
    return digest_of([(path.name, file_digest(path)) for path in files])


def _convert(folder: Path, card: EncoderCard) -> None:
    if card.graph.exists():
        return
    log.warning("Preparing the encoder %s. This is done once, and may take a minute.", card.name)
    from safetensors import SafetensorError

    from hubbub.encoder.conversion import convert

    try:
        convert(folder, card.layers, card.graph)
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        raise InputError(f"{folder}: the encoder cannot be loaded ({_cause(error)}).") from None


def _cause(error: Exception) -> str:
    """The start of a library's message, which may run to many lines."""
    return str(error).strip().partition("\n")[0][:200]
