import asyncio
import logging
import os

from snakemake_executor_plugin_slurm.job_status_query import query_job_status, query_job_status_sacct

from hubbub.environment import workflow_folder


def test_the_plugin_sees_a_cancelled_job_as_cancelled(tmp_path, monkeypatch):
    (tmp_path / "sacct").write_text("#!/bin/sh\necho '7|CANCELLED by 1000'\necho '8|RUNNING'\n")
    (tmp_path / "sacct").chmod(0o755)
    ours = workflow_folder() / "workflow" / "bin"
    monkeypatch.setenv("PATH", os.pathsep.join(map(str, [ours, ours, tmp_path, os.environ["PATH"]])))
    states, _ = asyncio.run(query_job_status(query_job_status_sacct("run"), logging.getLogger()))
    assert states == {"7": "CANCELLED", "8": "RUNNING"}
