"""Cut Snakemake's console output down to a line for each job, and its warnings and errors."""

import logging
import time
from pathlib import Path
from typing import Any

from snakemake.logging import get_event
from snakemake_interface_logger_plugins.common import LogEvent

_SHOWN_LINES = 10
_ROUTINE_EVENTS = {
    LogEvent.WORKFLOW_STARTED,
    LogEvent.RESOURCES_INFO,
    LogEvent.RUN_INFO,
    LogEvent.JOB_STARTED,
    LogEvent.JOB_FINISHED,
    LogEvent.PROGRESS,
}
_ROUTINE_MESSAGES = (
    "Assuming unrestricted shared filesystem",
    "At least one job did not complete",
    "Building DAG of jobs",
    "Cleaning up SLURM log files",
    "Complete log(s)",
    "Elapsed time",
    "Exiting because a job execution failed",
    "No SLURM account given",
    "No account was given",
    "Provided cores",
    "Provided resources",
    "Removing output files of failed job",
    "Removing temporary output",
    "Rules claiming more threads",
    "Select jobs to execute",
    "Shutting down",
    "Touching output file",
    "Updating checkpoint dependencies",
    "Unable to guess SLURM account",
    "Using shell",
    "Will exit after finishing currently running jobs",
    "WorkflowError:\nAt least one job did not complete",
    "host:",
)


class Console(logging.Filter):
    """A filter for Snakemake's logger. Unless `brief`, it only watches."""

    def __init__(self, brief: bool, remote: bool) -> None:
        super().__init__()
        self.executed = False
        """Whether the workflow was executed, rather than listed, linted or drawn."""
        self._brief, self._remote = brief, remote
        self._start = time.monotonic()
        self._failed: set[int] = set()

    def filter(self, record: logging.LogRecord) -> bool:
        event, message = get_event(record), str(record.msg)
        self.executed |= event == LogEvent.JOB_INFO or message.startswith("Nothing to be done")
        if not self._brief:
            return True
        job = vars(record)
        if event == LogEvent.JOB_INFO:
            minutes, seconds = divmod(int(time.monotonic() - self._start), 60)
            _reword(record, f"[{minutes}:{seconds:02}] {job['rule_msg'] or _title(job)}")
            self._failed.discard(job["jobid"])  # It may be tried again.
            return bool(job["output"])  # A target rule does no work.
        if event == LogEvent.JOB_ERROR:
            repeated = job["jobid"] in self._failed  # Snakemake lists failures again at the end.
            self._failed.add(job["jobid"])
            logs = f"; see {' and '.join(job['log'])}" if job["log"] else ""
            cause = _remote_cause(job) if self._remote else ""
            _reword(record, f"{cause}The step `{job['rule_name']}` failed{logs}")
            return not repeated
        # The job has shown its own cause. A signal, such as the one for lack of memory, is worded otherwise.
        if "CalledProcessError" in message and "returned non-zero exit status 1." in message:
            return False
        if "has been submitted with SLURM jobid" in message:
            return False
        return not (event in _ROUTINE_EVENTS or message.startswith(_ROUTINE_MESSAGES))


def _title(job: dict[str, Any]) -> str:
    return " ".join([job["rule_name"], *job["wildcards"].values()])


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
