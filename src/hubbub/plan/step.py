"""A step: the settings and earlier steps that shape one intermediate, and so name it."""

import hashlib
import json
from dataclasses import dataclass, field, fields, is_dataclass
from functools import cached_property
from pathlib import Path
from typing import ClassVar

from hubbub.corpus.freshness import signature


@dataclass(frozen=True, kw_only=True)
class Step:
    """Equal settings give the same folder, so systems share what they have in common."""

    rule: ClassVar[str]
    code: ClassVar[str]
    """The packages whose source shapes the result, parted by spaces."""
    watches_files: ClassVar[bool] = True
    """Whether the size and time of each file among the settings go into the key."""

    label: str = field(compare=False)
    """What to call the step on the terminal."""
    shards: int = field(default=1, compare=False)
    """The size of the team that carries it out."""

    @property
    def rounds(self) -> int:
        """The jobs that each member of the team needs, one after the other."""
        return 1

    @cached_property
    def key(self) -> str:
        return hashlib.sha256(json.dumps(self._describe(self, top=True)).encode()).hexdigest()[:12]

    @property
    def folder(self) -> Path:
        return Path("work", self.rule, self.key)

    @property
    def done(self) -> Path:
        """The file that is written last. A folder without it holds no result."""
        return self.folder / "done"

    @property
    def needs(self) -> list["Step"]:
        values = (getattr(self, key.name) for key in fields(self))
        return [
            v
            for value in values
            for v in (value if isinstance(value, tuple) else [value])
            if isinstance(v, Step)
        ]

    def _describe(self, value: object, *, top: bool = False) -> object:
        if isinstance(value, Step) and not top:
            return value.key
        if is_dataclass(value):
            # A new option, at its default, so leaves the keys as they were.
            given = ((key, getattr(value, key.name)) for key in fields(value) if key.compare)
            changed = {key.name: self._describe(own) for key, own in given if own != key.default}
            return [type(value).__name__, changed]
        if isinstance(value, dict):
            return {key: self._describe(item) for key, item in value.items()}
        if isinstance(value, tuple):
            return list(map(self._describe, value))
        if isinstance(value, Path):
            return [str(value), _fingerprint(value) if self.watches_files else ""]
        return value


def _fingerprint(path: Path) -> list[str]:
    """Of a file, or of a folder and all that it holds."""
    return [signature(each) for each in (path, *sorted(path.rglob("*")))]
