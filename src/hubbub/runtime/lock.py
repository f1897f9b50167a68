"""One run at a time in a folder, by locks that the system drops when their process dies.

Jobs may outlive a run that is killed, or wait in a cluster's queue. So each run has a token, which its jobs
inherit. A job that finds another's token stops, and a new run starts only when no such job is left.
"""

import errno
import fcntl
import os
import sys
import threading
import time
import uuid
from pathlib import Path
from typing import IO

from hubbub.errors import InputError
from hubbub.files import write_text

_RUN, _JOBS, _TOKEN = (Path(".snakemake/hubbub", name) for name in ("run.lock", "jobs.lock", "token"))
_VARIABLE = "HUBBUB_RUN_TOKEN"
_POLL = 0.5  # seconds
_held: list[IO[str]] = []  # Open until the process ends.


def is_occupied() -> bool:
    """Whether a run is at work in the current folder."""
    try:
        with _RUN.open() as file:
            return not _try_lock(file, fcntl.LOCK_SH)
    except FileNotFoundError:
        return False


def occupy() -> None:
    if not try_occupy():
        raise refusal()


def refusal() -> InputError:
    return InputError(f"Another run is at work in {Path.cwd()}. Try again when it has ended.")


def try_occupy() -> bool:
    """Take the current folder for this process, if it is free, and end what is left of earlier runs."""
    _RUN.parent.mkdir(parents=True, exist_ok=True)
    _held.append(run := _RUN.open("a+"))
    if not _try_lock(run, fcntl.LOCK_EX):
        time.sleep(_POLL)  # Another process may only have been looking.
        if not _try_lock(run, fcntl.LOCK_EX):
            return False
    os.environ[_VARIABLE] = uuid.uuid4().hex
    write_text(_TOKEN, os.environ[_VARIABLE])
    with _JOBS.open("a+") as jobs:
        if not _try_lock(jobs, fcntl.LOCK_EX):
            print("Waiting for the jobs of an interrupted run to stop.", file=sys.stderr, flush=True)
            fcntl.flock(jobs, fcntl.LOCK_EX)
    return True


def dismiss_jobs() -> None:
    """End the jobs of this process's run, also those that have yet to start."""
    if _VARIABLE in os.environ:
        write_text(_TOKEN, "")


def disown() -> None:
    """For a workflow that does its own locking: its jobs belong to no run whose token it has inherited."""
    os.environ.pop(_VARIABLE, None)


def join(*, watch: bool) -> None:
    """Go on as a job of the folder's run, or end. With `watch`, also end when another run takes over."""
    if _VARIABLE not in os.environ:  # A workflow that loads ours as a module does its own locking.
        return
    _held.append(jobs := _JOBS.open("a+"))
    while not _try_lock(jobs, fcntl.LOCK_SH):
        time.sleep(_POLL)
    _end_if_replaced()
    if watch:
        threading.Thread(target=_watch, daemon=True).start()


def _watch() -> None:
    while True:
        time.sleep(_POLL)
        _end_if_replaced()


def _end_if_replaced() -> None:
    if _TOKEN.read_text() != os.environ[_VARIABLE]:
        os._exit(1)  # At once and from any thread, as tidying up would touch the new run's files.


def _try_lock(file: IO[str], kind: int) -> bool:
    try:
        fcntl.flock(file, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    except OSError as error:
        # Some clusters mount their storage without locks. The token still ends the earlier run's jobs.
        if error.errno not in (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP):
            raise
    return True
