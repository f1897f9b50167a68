"""What surrounds every job: its log, its folder, and how it ends."""

import logging
import resource
import shutil
import sys
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager

from hubbub.errors import InputError
from hubbub.plan.step import Step

log = logging.getLogger("hubbub")


@contextmanager
def logged(label: str, log_file: str) -> Iterator[None]:
    """Send progress and any failure's cause to the terminal, and those with more detail to the log."""
    terminal, file = logging.StreamHandler(), logging.FileHandler(log_file, "w", "utf-8")
    terminal.setLevel(logging.INFO)
    terminal.setFormatter(logging.Formatter("  %(label)s: %(message)s", defaults={"label": label}))
    file.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    log.handlers, log.propagate = [terminal, file], False
    log.setLevel(logging.DEBUG)
    started = time.monotonic()
    try:
        yield
    except (InputError, OSError, MemoryError) as error:
        log.error("%s", str(error) or "out of memory")
        log.debug("It was raised here:", exc_info=not isinstance(error, InputError))
        sys.exit(1)
    except Exception:
        log.exception("hubbub failed. This is a fault in the program; please report it.")
        sys.exit(1)
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    log.debug("%s took %d MB and %.2f s", label, megabytes, time.monotonic() - started)


@contextmanager
def running(step: Step, log_file: str) -> Iterator[None]:
    """Carry out a step in its emptied folder, and mark it as done."""
    with logged(step.label, log_file):
        shutil.rmtree(step.folder, ignore_errors=True)
        step.folder.mkdir(parents=True)
        yield
        step.done.write_text(uuid.uuid4().hex)  # Snakemake overlooks a new input with the old content.
