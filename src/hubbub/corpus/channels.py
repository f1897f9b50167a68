"""The names that corpora give to the channels of a recording."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from hubbub.corpus.entry import UNKNOWN_SIDE, Entry

LETTERS = {"a": 0, "b": 1, "l": 0, "r": 1, "left": 0, "right": 1}


def with_sides(entries: Sequence[Entry]) -> Iterator[Entry]:
    """Work out each side from its name in an STM or `reco2file_and_channel`.

    Numbers count from 1, unless the corpus has a channel 0.
    """
    names = defaultdict(set)
    for file, name in filter(None, (entry.file_and_channel for entry in entries)):
        names[file].add(name.lower())
    in_corpus = set().union(*names.values())

    def side(file: str, name: str) -> int | None:
        if not name.isdecimal():  # One name for all of a file's speech need not mean a channel.
            return LETTERS.get(name, UNKNOWN_SIDE if len(names[file]) > 1 else None)
        if "0" not in in_corpus or ("2" in names[file] and "0" not in names[file]):
            return int(name) - 1
        if names[file] == {"1"} and {"1", "2"} in names.values():  # The corpus counts in both ways.
            return UNKNOWN_SIDE
        return int(name)

    for entry in entries:
        if entry.file_and_channel:
            file, name = entry.file_and_channel
            entry = replace(entry, side=side(file, name.lower()))
        yield entry
