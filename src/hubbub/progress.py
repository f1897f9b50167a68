"""Showing that a long step is moving."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

log = logging.getLogger(__name__)
_SECONDS_BETWEEN = 10


class ProgressReporter:
    """Gives a line now and then, which reads as well in a log as on a terminal."""

    def __init__(self, show: Callable[[str], object] | None = None) -> None:
        self._show = show or log.info
        self._last = time.monotonic()
        self._subject = ""

    @contextmanager
    def working_on(self, subject: str) -> Iterator[None]:
        """Within it, this reporter serves all of this thread's loops, however short each one is."""
        self._subject = f"{subject}: "
        token = _current.set(self)
        try:
            yield
        finally:
            _current.reset(token)

    def report(self, line: str) -> None:
        if time.monotonic() - self._last > _SECONDS_BETWEEN:
            self._last = time.monotonic()
            self._show(self._subject + line)


_current: ContextVar[ProgressReporter | None] = ContextVar("reporter", default=None)


def progress[T](items: Iterable[T], total: int, unit: str) -> Iterator[T]:
    """Pass `items` on, and report how many have gone."""
    reporter = _current.get() or ProgressReporter()
    for done, item in enumerate(items, 1):
        yield item
        reporter.report(f"{done} of {total} {unit}")
