"""`model.json`: what a stored model's Kaldi files do not say."""

import json
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path

from hubbub.backgrounds.settings import Backgrounds
from hubbub.frontend.settings import Frontend
from hubbub.recognition.settings import Decoding
from hubbub.text.settings import TextSettings
from hubbub.training.settings import Training

FORMAT_VERSION = 1
FILE = "model.json"
_TOOLS = ("kalpy-kaldi", "numpy", "numba", "lhotse", "snakemake")


@dataclass(frozen=True)
class Card:
    frontend: Frontend
    train: Training
    decode: Decoding
    """With the weights that were tuned on dev."""
    backgrounds: Backgrounds | None
    text: TextSettings

    def write(self, folder: Path) -> None:
        content = {"format_version": FORMAT_VERSION, **asdict(self), "tools": {n: version(n) for n in _TOOLS}}
        (folder / FILE).write_text(json.dumps(content, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")
