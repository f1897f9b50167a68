"""A job's log, and how it ends."""

import errno
import gc
import logging
import os
import resource
import shutil
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hubbub.errors import InputError
from hubbub.runtime import lock

log = logging.getLogger("hubbub")

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_LITTLE_ROOM = 10_000_000  # bytes


@contextmanager
def logged(label: str, log_file: Path) -> Iterator[None]:
    """Send progress and any failure's cause to the terminal, and those with more detail to the log."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    lock.join(watch=True)
    gc.freeze()  # The imports are here to stay, so that collections may pass them over.
    terminal = logging.StreamHandler()
    file = logging.FileHandler(log_file, "w", "utf-8")
    terminal.setLevel(logging.INFO)
    terminal.setFormatter(logging.Formatter("  %(label)s: %(message)s", defaults={"label": label}))
    file.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    log.handlers = [terminal, file]
    log.propagate = False
    log.setLevel(logging.DEBUG)
    logging.raiseExceptions = False  # On a full disk, each line for the log would print a traceback.
    started = time.monotonic()
    try:
        yield
    except (InputError, OSError, MemoryError) as error:
        advice = f". {_make_room()}" if getattr(error, "errno", None) in _NO_ROOM else ""
        log.error("%s%s", str(error) or "out of memory", advice)
        if not isinstance(error, InputError):
            log.debug("It was raised here:", exc_info=True)
        sys.exit(1)
    except Exception:
        # Kaldi and libsndfile report a full disk in words of their own, if at all.
        if min(shutil.disk_usage(folder).free for folder in (".", _temporary())) < _LITTLE_ROOM:
            log.error("No space left on device. %s", _make_room())
            log.debug("It was raised here:", exc_info=True)
        else:
            log.exception("hubbub failed. This is a fault in the program; please report it.")
        sys.exit(1)
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    log.debug("%s took %d MB and %.2f s", label, megabytes, time.monotonic() - started)
    gc.freeze()  # Spares Python a third of a second on its way out.


def _temporary() -> str:
    return os.environ.get("TMPDIR", ".")  # Snakemake sets it for every job.


def _make_room() -> str:
    return f"Make room in {Path.cwd()} or {_temporary()}, and give the same command again."
