"""Where the steps of a run left the utterances and features of one corpus."""

from dataclasses import dataclass
from pathlib import Path

from hubbub.frontend.settings import Frontend


@dataclass(frozen=True)
class Source:
    manifests: Path
    features: Path
    """With a subfolder for each split."""
    lexicon: Path | None = None
    frontend: Frontend = Frontend()
    speed: float = 1.0
    bottleneck: Path | None = None
    """With an encoder: the folder of the network that gave the features."""
    corpus: str = ""
    """Its name in the config."""
