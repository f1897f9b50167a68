"""A step: the settings and earlier steps that shape one intermediate, and so name it."""

import hashlib
import json
from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

from hubbub.corpus.freshness import signature
from hubbub.digests import Digests
from hubbub.plan.code import code_digest

SCRATCH = Path("work/.scratch")
"""Where the `slurm` profile puts temporary files."""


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
        return hashlib.sha256(json.dumps(_describe_fields(self, self.watches_files)).encode()).hexdigest()[
            :12
        ]

    @cached_property
    def folder(self) -> Path:
        return Path("work", self.rule, self.key)

    @cached_property
    def done(self) -> Path:
        """The file that is written last. A folder without it holds no result."""
        return self.folder / "done"

    @property
    def partial(self) -> Path:
        """Checkpoints, and what the members of the team pass to one another. It goes at the end."""
        return self.folder.with_suffix(".partial")

    def marks(self, round_number: int) -> list[str]:
        """The files that say that each member has ended a round. They last as long as what it wrote."""
        team = f"{self.partial}/{code_digest(self.code):x}-of-{self.shards}"
        return [f"{team}/{round_number}-{member}" for member in range(self.shards)]

    @cached_property
    def needs(self) -> list["Step"]:
        values = (getattr(self, key.name) for key in fields(self))
        return [
            v
            for value in values
            for v in (value if isinstance(value, tuple) else [value])
            if isinstance(v, Step)
        ]


_known: dict[tuple[int, bool], tuple[object, object]] = {}
"""Descriptions by the identity of their value, which is kept beside them so that no other takes its place."""


def _describe(value: object, watch: bool) -> object:
    if isinstance(value, Step):
        return value.key
    if isinstance(value, tuple):
        return [_describe(item, watch) for item in value]
    if isinstance(value, dict):
        return {key: _describe(item, watch) for key, item in value.items()}
    if not isinstance(value, Path) and not hasattr(value, "__dataclass_fields__"):
        return value
    if (id(value), watch) not in _known:  # A study asks thousands of times about one folder of sounds.
        own = [str(value), _fingerprint(value) if watch else ""] if isinstance(value, Path) else None
        _known[id(value), watch] = value, own or _describe_fields(value, watch)
    return _known[id(value), watch][1]


def _describe_fields(value: Any, watch: bool) -> object:
    """A new option, at its default, leaves the keys as they were."""
    given = ((key, getattr(value, key.name)) for key in fields(value) if key.compare)
    changed = {key.name: _describe(own, watch) for key, own in given if own != key.default}
    return [type(value).__name__, changed]


def _fingerprint(path: Path) -> list[str]:
    """Of a file, or of a folder and all that it holds."""
    return [signature(str(each), Digests()) for each in (path, *sorted(path.rglob("*")))]
