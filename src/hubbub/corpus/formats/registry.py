"""The shape of a format's module. To add a format, write one and put its name in `FormatName`."""

from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Protocol, cast, get_args, runtime_checkable

from hubbub.corpus.entry import Entry
from hubbub.corpus.reading import Reading
from hubbub.corpus.settings import FormatName

FORMAT_NAMES: tuple[str, ...] = get_args(FormatName)


class CorpusFormat(Protocol):
    """A corpus layout. A source is the file or folder that lists one part of a corpus."""

    def sources(self, folder: Path, reading: Reading) -> list[Path]:
        """The sources in a folder; none if it is not in this format."""

    def read(self, source: Path, reading: Reading) -> Iterator[Entry]:
        """A source's utterances. Faults go to `reading.problems`, so that all are reported at once."""


@runtime_checkable
class ListFormat(Protocol):
    """A layout whose utterances can be counted far more quickly than they can be read."""

    def count(self, source: Path, reading: Reading) -> int:
        """About how many utterances a source lists."""


def load_format(name: str) -> CorpusFormat:
    """The module of a format."""
    return cast(CorpusFormat, import_module(f"hubbub.corpus.formats.{name}"))
