"""Showing that a long step is moving."""

import logging
import time
from collections.abc import Iterable, Iterator

log = logging.getLogger(__name__)
_SECONDS_BETWEEN = 10


def progress[T](items: Iterable[T], total: int, unit: str) -> Iterator[T]:
    """Pass `items` on, with a line now and then, which reads as well in a log as on a terminal."""
    last = time.monotonic()
    for done, item in enumerate(items, 1):
        yield item
        if time.monotonic() - last > _SECONDS_BETWEEN:
            last = time.monotonic()
            log.info("%d of %d %s", done, total, unit)
