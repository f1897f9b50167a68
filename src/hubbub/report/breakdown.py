"""Divide a split's utterances into groups, by a column of their metadata."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import groupby

from hubbub.corpus.utterance import Utterance
from hubbub.scoring.scored_set import ScoredUtterance

UNKNOWN = "(unknown)"
"""The group of utterances that have no value in the column."""

MOST_NUMBERS = 8
"""A column with more distinct numbers than this is put into bins."""

BINS = 4

_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|\.\d+)([eE][+-]?\d+)?")


def group_by[T: ScoredUtterance | Utterance](utterances: Sequence[T], column: str) -> dict[str, list[T]]:
    """Numbers come first, in rising order, then other values, then `UNKNOWN`. `speaker` is a column too."""
    values = [_value(utterance, column) for utterance in utterances]
    sizes = Counter(values)
    numbers = {value: float(value.replace(",", ".")) for value in sizes if _NUMBER.fullmatch(value)}
    if column.casefold() == "speaker":
        names = {value: value for value in sorted(numbers, key=lambda value: (numbers[value], value))}
    else:
        names = _ranges(numbers, sizes)
    for value in sorted(sizes.keys() - names.keys(), key=lambda value: (not value, value.casefold(), value)):
        names[value] = value or UNKNOWN

    groups = defaultdict(list)
    for utterance, value in zip(utterances, values, strict=True):
        groups[names[value]].append(utterance)
    return {name: groups[name] for name in names.values()}


def _value(utterance: ScoredUtterance | Utterance, column: str) -> str:
    if column.casefold() == "speaker":
        return utterance.speaker
    matches = (value for key, value in utterance.metadata.items() if key.casefold() == column.casefold())
    return utterance.metadata.get(column, next(matches, "")).strip()


def _ranges(numbers: Mapping[str, float], sizes: Mapping[str, int]) -> dict[str, str]:
    """The group of each number, in rising order. Bins hold about equally many utterances."""
    rising = sorted(numbers, key=lambda value: (numbers[value], value))
    if len(rising) <= MOST_NUMBERS:
        return {value: value for value in rising}
    total = sum(sizes[value] for value in rising)
    below = 0
    bins: defaultdict[int, list[str]] = defaultdict(list)
    for _, equal in groupby(rising, numbers.__getitem__):
        spellings = list(equal)
        size = sum(sizes[value] for value in spellings)
        bins[int(BINS * (below + size / 2) / total)] += spellings
        below += size
    return {
        value: values[0] if numbers[values[0]] == numbers[values[-1]] else f"{values[0]} to {values[-1]}"
        for values in bins.values()
        for value in values
    }
