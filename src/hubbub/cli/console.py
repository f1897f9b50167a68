"""Cut Snakemake's console output down to a line for each job, and its warnings and errors."""

import logging
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from snakemake_interface_logger_plugins.common import LogEvent

_SHOWN_LINES = 10


class ConsoleFilter(logging.Filter):
    """Filters Snakemake's log records by their event and level. Unless `brief`, it only watches."""

    def __init__(self, brief: bool, remote: bool) -> None:
        super().__init__()
        self.executed = False
        """Whether the workflow was executed, rather than listed, linted or drawn."""
        self.jobs = 0
        self.interrupted = False
        self._brief = brief
        self._remote = remote
        self._start = time.monotonic()
        self._failed: set[int] = set()

    def filter(self, record: logging.LogRecord) -> bool:
        job = vars(record)
        event = job.get("event")
        self.executed |= event == LogEvent.WORKFLOW_STARTED
        self.jobs += event == LogEvent.JOB_INFO
        if self.interrupted or not self._brief:
            return not self.interrupted
        if event == LogEvent.JOB_INFO:
            minutes, seconds = divmod(int(time.monotonic() - self._start), 60)
            _reword(record, f"[{minutes}:{seconds:02}] {job['rule_msg']}")
            self._failed.discard(job["jobid"])  # It may be tried again.
            return bool(job["log"])  # The other rules do no work.
        if event == LogEvent.JOB_ERROR:
            repeated = job["jobid"] in self._failed  # Snakemake lists failures again at the end.
            self._failed.add(job["jobid"])
            logs = f"; see {' and '.join(job['log'])}" if job["log"] else ""
            cause = _remote_cause(job) if self._remote else ""
            _reword(record, f"{cause}The step `{job['rule_name']}` failed{logs}")
            return not repeated
        if script := _failed_script(sys.exception()):
            # With status 1, the job has shown its own cause.
            _reword(
                record, f"  The job was ended with status {script.returncode}, perhaps for lack of memory."
            )
            return script.returncode != 1
        # After a failure, all that follows only says so again.
        return record.levelno >= logging.WARNING and event in (None, LogEvent.ERROR) and not self._failed


def _failed_script(error: BaseException | None) -> subprocess.CalledProcessError | None:
    if error is None or isinstance(error, subprocess.CalledProcessError):
        return error
    return _failed_script(error.__context__)


def _remote_cause(job: dict[str, Any]) -> str:
    """A job on a cluster has no terminal, so show the cluster's verdict and the end of the job's log."""
    lines = str(job["rule_msg"] or "").splitlines()
    # Ours is empty if the job failed before its script began. The cluster's then has the cause.
    written = [log for log in map(Path, job["log"]) if log.is_file() and log.stat().st_size]
    for log in written[:1]:
        lines += log.read_text(encoding="utf-8", errors="replace").splitlines()[-_SHOWN_LINES:]
    return "".join(f"  {line}\n" for line in lines if line)


def _reword(record: logging.LogRecord, message: str) -> None:
    vars(record).update(event=None, msg=message, args=())
