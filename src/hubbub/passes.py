"""Work as a list of passes over some speech, of which any shard can do its part.

A pass that needs the other shards says so by its shape: it returns statistics, and is given their sum. So the
maths knows nothing of shards, and the rounds of a sharded run can be counted from the list.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Pass[Speech, State]:
    accumulate: Callable[[Speech, State], Any]
    """Works on the speech at hand. For an `update`, it returns statistics that add, or None."""
    update: Callable[[Speech, State, Any], None] | None = None
    """Is given the sum of all shards' statistics."""


def count_sums(passes: Iterable[Pass[Any, Any]]) -> int:
    """How often the shards wait for one another."""
    return sum(bool(each.update) for each in passes)


def run_alone[Speech, State](passes: Iterable[Pass[Speech, State]], speech: Speech, state: State) -> State:
    """With all the speech at hand, and no checkpoints."""
    for each in passes:
        statistics = each.accumulate(speech, state)
        if each.update:
            each.update(speech, state, statistics)
    return state
