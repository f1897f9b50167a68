"""A laugh or a cough comes in bursts, which a search finds one by one."""

from collections.abc import Iterable

from hubbub.corpus.utterance import Mark
from hubbub.transcript import Span

LONGEST_GAP = 0.15
"""Seconds between two bursts of one event."""


def join_bouts[T: (Mark, Span)](events: Iterable[T]) -> list[T]:
    """Neighbours of one class become one event. `events` are in order of time."""
    joined: list[T] = []
    for event in events:
        goes_on = joined and joined[-1].label == event.label and event.start - joined[-1].end < LONGEST_GAP
        joined.append(joined.pop()._replace(end=event.end) if goes_on else event)
    return joined
