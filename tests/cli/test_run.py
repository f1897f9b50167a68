"""`hubbub run` around a stand-in workflow, so that nothing is trained."""

import os
import subprocess
import sys

import pytest

from hubbub.cli.__main__ import main
from hubbub.environment import workflow_folder

SNAKEFILE = """
from pathlib import Path
rule all:
    input: "results/tables/wer.md"
rule table:
    output: "results/tables/{name}.md"
    log: "logs/{name}.log"
    message: "table {wildcards.name}"
    script: "table.py"
"""
SCRIPT = """
import sys
if "root" not in snakemake.config:
    sys.exit("the cause")
open(snakemake.output[0], "w").write(f"| {snakemake.config['root']} |")
"""
DRIVER = """
import pathlib, sys
from hubbub.cli import __main__, run
run.workflow_folder = lambda: pathlib.Path(sys.argv[1])
sys.exit(__main__.main(["run", *sys.argv[2:]]))
"""


@pytest.fixture
def hubbub_run(tmp_path):
    (tmp_path / "Snakefile").write_text(SNAKEFILE)
    (tmp_path / "workflow").symlink_to(workflow_folder() / "workflow")
    (tmp_path / "table.py").write_text(SCRIPT)
    (tmp_path / "config.yaml").write_text("corpora: {mine: {path: data}}")
    (tmp_path / "slurm.conf").touch()  # So that no real cluster is asked anything.
    return lambda *flags: subprocess.run(
        [sys.executable, "-c", DRIVER, tmp_path, *flags],
        cwd=tmp_path,
        env={
            **os.environ,
            "XDG_CACHE_HOME": str(tmp_path / "cache"),
            "SLURM_CONF": str(tmp_path / "slurm.conf"),
        },
        capture_output=True,
        text=True,
    )


def test_a_run_shows_a_line_for_each_job_and_then_the_table(hubbub_run, tmp_path):
    (tmp_path / "Ann's: #1").mkdir()
    flags = "--directory", "my run", "--config", "root=Ann's: #1"
    done = hubbub_run(*flags)
    assert done.stdout.strip() == f"| {tmp_path}/Ann's: #1 |"
    job, _, results = done.stderr.splitlines()
    assert job.endswith("] table wer") and results.endswith("my run/results")
    again = hubbub_run(*flags)
    assert again.stdout == done.stdout and "Nothing to be done" in again.stderr


def test_a_failed_job_shows_its_cause_and_its_log_and_no_old_table(hubbub_run):
    done = hubbub_run()
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.splitlines()[1:] == ["the cause", "The step `table` failed; see logs/wer.log"]


def test_a_folder_that_a_clusters_shell_would_misread_is_refused(hubbub_run):
    done = hubbub_run("--profile", "slurm", "--directory", "Ann's $HOME")
    assert done.returncode == 1 and done.stderr.startswith("Snakemake cannot pass this to a cluster")


def test_a_faulty_config_gets_its_line_and_no_traceback(hubbub_run, tmp_path):
    (tmp_path / "config.yaml").write_text("corpora:\n\tmine:\n")
    done = hubbub_run()
    assert done.returncode == 1
    assert done.stderr == "config.yaml, line 2: indented with a tab. YAML needs plain spaces.\n"


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--bogus"], "unrecognized arguments: --bogus"),
        (["--profile", "nowhere"], "no profile.yaml"),
        (["--cores", "x"], "number of cores"),
        (["--config", "oops"], "name=value"),
        (["--config", "sytems={}"], "Did you mean `systems`?"),
        (["--directory", "config.yaml"], "Choose another --directory"),
    ],
)
def test_a_faulty_flag_gets_one_line(flags, cause, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "Snakefile").touch()
    (tmp_path / "config.yaml").write_text("corpora: {mine: {path: data}}")
    assert main(["run", "--snakefile", "Snakefile", *flags]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
