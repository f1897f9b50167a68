"""Where the steps before training left one corpus."""

from dataclasses import dataclass
from pathlib import Path

from hubbub.frontend.settings import Frontend


@dataclass(frozen=True)
class Source:
    manifests: Path
    features: Path
    """With a subfolder for each split."""
    lexicon: Path
    frontend: Frontend = Frontend()
    speed: float = 1.0
