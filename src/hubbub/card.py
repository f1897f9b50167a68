"""`model.json`: what a stored model's Kaldi files do not say.

Each format version only adds keys and files, whose absence means their default, so one reader opens them all.
"""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from hubbub.backgrounds.settings import Backgrounds
from hubbub.digests import file_digest
from hubbub.errors import InputError
from hubbub.files import write_text
from hubbub.frontend.settings import Bottleneck, Frontend
from hubbub.inference.settings import Decoding
from hubbub.lang.settings import LexiconSettings, Stress
from hubbub.text.settings import TextSettings

FORMAT_VERSION = 3
FILE = "model.json"
_EARLY_FRONTEND: dict[str, Any] = {"cmvn_over": "all"}
"""What format 1 leaves unsaid, where that is no longer the default."""
_EARLY_DECODING: dict[str, Any] = {"speaking_rate": False}
_TOOLS = ("kalpy-kaldi", "numpy", "numba", "lhotse", "snakemake")


@dataclass(frozen=True)
class Card:
    frontend: Frontend
    decode: Decoding
    """With the weights that were tuned on dev."""
    backgrounds: Backgrounds | None
    text: TextSettings
    train: Mapping[str, Any] = field(default_factory=dict)
    config: Mapping[str, Any] = field(default_factory=dict)
    """The system's other options. These two are for the record."""
    spelling: LexiconSettings | None = None
    """How new words are pronounced, unless that took a file."""
    vowels: tuple[str, ...] = ()
    stress: Stress = Stress()
    spot_filler: str = "phones"
    spot_threshold: float | None = None
    """The network's score from which a keyword counts as found, if that was tuned on dev."""
    unadapted_spot_threshold: float | None = None
    """The same for a speaker with too little speech for a transform."""
    combined_spot_threshold: float | None = None
    """The same with the lattices' evidence."""
    files: Mapping[str, str | None] = field(default_factory=dict)
    """The folder's other files, with their SHA-256. Format 2 has only their names, and format 1 none."""

    def write(self, folder: Path) -> None:
        """With the digests of all that the folder holds."""
        from importlib.metadata import version

        card = replace(self, files={path.name: file_digest(path) for path in sorted(folder.iterdir())})
        content = {"format_version": FORMAT_VERSION, **asdict(card), "tools": {n: version(n) for n in _TOOLS}}
        text = json.dumps(content, indent=2, ensure_ascii=False, default=lambda path: Path(path).name)
        write_text(folder / FILE, text + "\n")

    @classmethod
    def read(cls, folder: Path) -> "Card":
        path = folder / FILE
        try:
            stored = json.loads(path.read_bytes())
            if stored["format_version"] > FORMAT_VERSION:
                raise InputError(f"{path}: a later release of hubbub stored this model. Upgrade to use it.")
            files = stored.get("files", ())
            if lost := [name for name in files if not (folder / name).is_file()]:
                raise InputError(f"{folder}: the model lacks {', '.join(lost)}. Copy its whole folder again.")
            return cls(
                frontend=_frontend(stored["frontend"]),
                decode=Decoding(**_EARLY_DECODING | _tuples(stored["decode"])),
                backgrounds=stored.get("backgrounds") and Backgrounds(**stored["backgrounds"]),
                text=TextSettings.from_stored(stored["text"]),
                train=stored["train"],
                config=stored.get("config", {}),
                spelling=(spelling := stored.get("spelling")) and LexiconSettings(**_tuples(spelling)),
                vowels=tuple(stored.get("vowels", ())),
                stress=Stress(**stored.get("stress", {})),
                spot_filler=stored.get("spot_filler", "phones"),
                spot_threshold=stored.get("spot_threshold"),
                unadapted_spot_threshold=stored.get("unadapted_spot_threshold"),
                combined_spot_threshold=stored.get("combined_spot_threshold"),
                files=files if isinstance(files, dict) else dict.fromkeys(files),
            )
        except OSError as error:
            raise InputError(
                f"{folder} is no stored model ({FILE}: {error.strerror}). A run's are in results/models/."
            ) from None
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise InputError(f"{path}: it is damaged ({error}).") from None


def _frontend(stored: Mapping[str, Any]) -> Frontend:
    keys = _EARLY_FRONTEND | _tuples(stored)
    keys["bottleneck"] = Bottleneck(**stored.get("bottleneck", {}))
    return Frontend(**keys)


def _tuples(values: Mapping[str, Any]) -> dict[str, Any]:
    return {key: tuple(value) if isinstance(value, list) else value for key, value in values.items()}
