"""A step: the settings and earlier steps that shape one intermediate, and so name it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, fields, is_dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from hubbub.digests import Digests, digest_of

WORK, LOGS, RESULTS = Path("work"), Path("logs"), Path("results")
SCRATCH = WORK / ".scratch"
"""Where the `slurm` profile puts temporary files."""
DIGESTS = WORK / ".digests.json"

KINDS: dict[str, type["Step"]] = {}
"""Every kind of step, by the name of its rule and its script."""


class Cost(NamedTuple):
    """Megabytes or minutes to ask a cluster for."""

    fixed: float
    per_hour: float = 0
    """For each hour of the step's speech. Every shard lists all of it."""
    per_shard_hour: float = 0
    """For each hour of one shard's part."""
    per_graph_mb: float = 0
    """For each megabyte of the language models and graphs that the step reads."""


@dataclass(frozen=True, kw_only=True)
class Step:
    """Equal settings give the same folder, so systems share what they have in common.

    A subclass with a `memory` is a kind of step. It gets a rule, which runs the script of its name.
    """

    rule: ClassVar[str]
    memory: ClassVar[Cost]
    minutes: ClassVar[Cost]
    multithreaded: ClassVar[bool] = True
    shardable: ClassVar[bool] = False
    priority: ClassVar[int] = 0
    local: ClassVar[bool] = False
    """Whether it runs on the host that submits a cluster's jobs."""
    reproducible: ClassVar[bool] = True
    """Whether its files, made again on any machine, still fit the steps that were made from the old ones."""

    label: str = field(compare=False)
    """What to call the step on the terminal."""
    shards: int = field(default=1, compare=False)
    """The number of jobs among which its speech is shared."""

    def __init_subclass__(cls) -> None:
        if "memory" in vars(cls):
            cls.rule = re.sub(r"(?<=.)(?=[A-Z])", "_", cls.__name__).lower()
            KINDS[cls.rule] = cls

    @property
    def rounds(self) -> int:
        """The jobs that each shard needs, one after the other."""
        return 1

    @property
    def splits_read(self) -> tuple[str, ...] | None:
        """Of a corpus that it needs directly. None if it reads more than their utterances."""
        return getattr(self, "splits", None)

    @cached_property
    def key(self) -> str:
        """A digest of its settings, in which a file counts by its content and not by its path."""
        return digest_of(_describe_fields(self))[:12]

    @cached_property
    def folder(self) -> Path:
        return WORK / self.rule / self.key

    @property
    def partial(self) -> Path:
        """Checkpoints, and what the shards pass to one another. It goes at the end."""
        return self.folder.with_suffix(".partial")

    @cached_property
    def needs(self) -> list["Step"]:
        values = (getattr(self, key.name) for key in fields(self))
        return [item for value in values for item in _items(value) if isinstance(item, Step)]


@cache
def file_digests() -> Digests:
    """This process's, starting from those that the last run kept."""
    return Digests.load(DIGESTS)


_described: dict[int, tuple[object, object]] = {}
"""Descriptions by the identity of their value, which is kept beside them so that no other takes its place."""


def describe(value: object) -> object:
    """As JSON. A step stands as its key, and a file or folder as a digest of its content."""
    if isinstance(value, Step):
        return value.key
    if isinstance(value, tuple | list):
        return list(map(describe, value))
    if isinstance(value, dict):
        return {key: describe(item) for key, item in value.items()}
    if not isinstance(value, Path) and not is_dataclass(value):
        return value
    if id(value) not in _described:  # A study asks thousands of times about one folder of sounds.
        _described[id(value)] = value, _content(value) if isinstance(value, Path) else _describe_fields(value)
    return _described[id(value)][1]


def named_paths(value: object) -> Iterator[Path]:
    """The files and folders that some settings name."""
    if isinstance(value, Path):
        yield value
    elif is_dataclass(value):
        yield from named_paths(tuple(getattr(value, key.name) for key in fields(value)))
    elif isinstance(value, tuple | list | dict):
        for item in _items(value):
            yield from named_paths(item)


def _items(value: Any) -> Any:
    if isinstance(value, dict):
        return value.values()
    return value if isinstance(value, tuple | list) else [value]


def _describe_fields(value: Any) -> object:
    compared = (key.name for key in fields(value) if key.compare)
    return [type(value).__name__, {name: describe(getattr(value, name)) for name in compared}]


def _content(path: Path) -> str:
    files = (file for file in (path, *sorted(path.rglob("[!.]*"))))
    return digest_of([(str(file.relative_to(path)), file_digests()(file)) for file in files])
