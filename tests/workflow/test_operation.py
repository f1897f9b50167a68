"""Faults, cleaning and other ways to start, all against one undisturbed run on a cut-down corpus."""

import contextlib
import os
import random
import re
import resource
import shutil
import signal
import subprocess
import sys
import time

import pytest
import yaml

from hubbub.environment import workflow_folder

HUBBUB = [sys.executable, "-m", "hubbub.cli"]
RUN = [*HUBBUB, "run", "--cores=1"]
SNAKEMAKE = [sys.executable, "-m", "snakemake", "--cores=1"]
PLAIN = [*SNAKEMAKE, "--snakefile", workflow_folder() / "Snakefile"]


def start(command, run, **options):
    (run.folder.parent / "slurm.conf").touch()  # Snakemake's SLURM plugin would look for a real cluster.
    options["env"] = os.environ | {"SLURM_CONF": str(run.folder.parent / "slurm.conf")}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    return subprocess.Popen(command, cwd=run.folder, start_new_session=True, **pipes, **options)


def call(command, run, *, status=0, **options):
    process = start(command, run, **options)
    output = process.communicate()[0]
    assert process.returncode == status, output
    return output


def configure(run, config):
    (run.folder / "config.yaml").write_text(yaml.safe_dump(config))
    return run


def results(run):
    """The tables less their real-time factors, and the stored model."""
    names = (f"tables/{path.name}" for path in run.folder.glob("results/tables/*.tsv"))
    tables = {name: [row | {"rtf": ""} for row in run.table(name)] for name in names}
    return tables, (run.folder / "results/models/c/default/final.mdl").read_bytes()


def test_after_ten_kills_and_two_starts_at_once_the_results_are_the_same(new_run, config, undisturbed):
    run, seeded, killed = configure(new_run(), config), random.Random(1), 0
    for steps in sorted(seeded.choices(range(len(undisturbed.stamps())), k=10)):
        delay, kill = seeded.uniform(0, 0.6), seeded.choice([os.kill, os.killpg])  # Jobs outlive the first.
        with start(RUN, run) as process:
            for line in process.stdout:
                if line.startswith("[") and len(list(run.folder.glob("work/*/*/done-*"))) >= steps:
                    time.sleep(delay)
                    kill(process.pid, signal.SIGKILL)
                    break
        assert process.returncode in (0, -signal.SIGKILL)
        killed += bool(process.returncode)
    assert killed >= 8
    both = [start(command, run) for command in (RUN, PLAIN)]
    ends = [(process.communicate()[0], process.returncode) for process in both]
    assert all(not status or "Another run is at work" in output for output, status in ends), ends
    assert not all(status for _, status in ends)
    assert results(run) == results(undisturbed)


def test_a_run_that_outgrows_its_room_says_so_and_later_finishes(new_run, config, undisturbed):
    run = configure(new_run(), config)
    for limit in (100_000, 500_000):  # bytes in a file: too few for the audio, then for the features
        confine = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))  # noqa: B023, E731
        output = call(RUN, run, status=1, preexec_fn=confine)
        assert "File too large" in output and "Traceback" not in output, output
        assert not list(run.folder.glob("results/tables/*"))
    call(RUN, run)
    assert results(run) == results(undisturbed)


def test_shards_give_the_results_of_one_job(new_run, config, undisturbed):
    run = configure(new_run(), config | {"shards": 2})
    call([*HUBBUB, "run", "--cores=2"], run)
    assert len(list(run.folder.glob("logs/train/*.shards/*/*.log"))) > 40
    assert run.wer() == pytest.approx(undisturbed.wer(), abs=3)
    assert not list(run.folder.glob("work/*/*.partial"))


def test_ctrl_c_says_how_to_go_on(new_run, config):
    with start(RUN, configure(new_run(), config)) as process:
        next(line for line in process.stdout if "] train" in line)
        time.sleep(0.7)
        os.killpg(process.pid, signal.SIGINT)
        rest = process.communicate()[0]
    assert process.returncode == 130
    assert rest.strip().endswith("Interrupted. Give the same command to go on from here.")
    assert not re.search("Traceback|failed|Exception|Interrupt$", rest, re.MULTILINE), rest


@contextlib.contextmanager
def holding(run, statements):
    script = f"import time; from hubbub.runtime import lock; {statements}; print(flush=True); time.sleep(60)"
    with start([sys.executable, "-c", script], run) as process:
        assert "\n" in process.stdout
        yield process
        process.kill()


def test_a_folder_in_use_is_not_cleaned(finished):
    with holding(finished, "lock.occupy()"):
        assert "Another run is at work" in call([*HUBBUB, "clean"], finished, status=1)


def test_a_run_that_planned_beside_another_does_not_start_even_if_that_has_ended(new_run, config):
    run = configure(new_run(), config)
    with holding(run, "lock.occupy()") as other, start([*PLAIN, "--until=check"], run) as process:
        assert any("Building DAG" in line for line in process.stdout)
        other.kill()
        assert "Another run is at work" in process.stdout.read()
    assert not list(run.folder.glob("work/*/*/done-*"))


def test_a_new_run_ends_the_jobs_of_a_killed_one_before_it_starts(new_run):
    run, orphan = new_run(), "lock.occupy(); lock._held.pop().close(); lock.join(watch=True)"
    with holding(run, orphan) as job, holding(run, "lock.occupy()"):
        assert job.wait(timeout=1) == 1


def test_going_back_to_earlier_settings_exports_them_and_cleaning_frees_only_the_others(finished, config):
    kept, work = set(finished.stamps()), finished.folder / "work"
    other = config | {"systems": {"default": config["systems"]["default"] | {"decode": {"beam": 9}}}}
    call(RUN, configure(finished, other))
    decode, export, score, tables = sorted(set(finished.stamps()) - kept)
    output = call(RUN, configure(finished, config))
    assert sorted(re.findall(r"^\[.*?\] (\w+)", output, re.MULTILINE)) == ["export", "tables"]

    (finished.folder / "elsewhere").mkdir()
    shutil.copyfile(next((work / decode).glob("done-*")), finished.folder / "elsewhere/done-0")
    (work / "train/0123456789ab").symlink_to(finished.folder / "elsewhere")
    (work / "train/abcdefabcdef").mkdir()
    for mine in (
        "work/notes",
        "work/train/abcdefabcdef/notes",
        "logs/train/my.log",
        *(f"work/{step}/notes" for step in (score, export, tables)),
    ):
        (finished.folder / mine).write_text("mine")
    call([*HUBBUB, "clean", "--dry-run"], finished)
    before = set(finished.folder.rglob("*"))
    ours = {work / decode, *(work / decode).rglob("*"), *finished.folder.glob(f"logs/{decode}-*.log")}
    assert f"Kept work/{score}" in call([*HUBBUB, "clean"], finished)
    assert before - set(finished.folder.rglob("*")) == ours


def test_cleaning_spares_what_the_config_names_and_distrusts_a_config_that_needs_no_model(finished, config):
    (arpa,) = finished.folder.glob("work/language/*/lm.arpa")
    configure(finished, config | {"systems": {"new": {"lm": str(arpa), "frontend": {"rate": 8000}}}})
    before = finished.stamps()
    assert "--force" in call([*HUBBUB, "clean"], finished, status=1)
    assert finished.stamps() == before
    call([*HUBBUB, "clean", "--force"], finished)
    assert {step.partition("/")[0] for step in finished.stamps()} == {
        "check",
        "describe",
        "pronounce",
        "language",
    }


def test_a_cluster_shards_what_is_missing_and_redoes_nothing(finished):
    shutil.rmtree(next(finished.folder.glob("work/decode/*")))
    output = call([*RUN, "--jobs=9", "--dry-run"], finished)
    counts = dict(re.findall(r"^(\w+) +(\d+)$", output, re.MULTILINE))
    assert counts["decode_shard"] == "4" and not {"extract", "train"} & set(counts)


def test_another_workflow_loads_ours_as_a_module(finished, config, monkeypatch):
    monkeypatch.setenv("HUBBUB_RUN_TOKEN", "that of another folder's run")
    (finished.folder / "config.yaml").unlink()
    (finished.folder / "results/tables/wer.tsv").unlink()
    (finished.folder / "Snakefile").write_text(
        f"""
module hubbub:
    snakefile: {str(workflow_folder() / "Snakefile")!r}
    config: {config!r}

use rule * from hubbub as hubbub_*

rule mine:
    input: "results/tables/wer.tsv"
    output: "lines.txt"
    shell: "wc -l < {{input}} > {{output}}"
"""
    )
    call([*SNAKEMAKE, "lines.txt"], finished)
    assert int((finished.folder / "lines.txt").read_text()) == 3


def test_the_linter_finds_only_what_the_docs_explain(undisturbed):
    findings = set(
        re.findall(r"^ +\* (.*?):?$", call([*PLAIN, "--lint"], undisturbed, status=1), re.MULTILINE)
    )
    docs = (workflow_folder() / "docs/install.md").read_text()
    assert findings and all(finding in docs for finding in findings), findings
