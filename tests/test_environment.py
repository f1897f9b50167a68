import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from hubbub import environment
from hubbub.environment import Pins

ROOT = environment.workflow_folder()
PINS = Pins(conda=("kaldi=5.5=cpu*",), pip=("kaldi-io==0.9",))


@pytest.fixture
def builds(monkeypatch, tmp_path):
    """The prefixes that were built, with a stand-in for the downloads."""
    built = []

    def install(prefix, pins, lock):
        time.sleep(0.05)
        built.append(prefix)

    monkeypatch.setattr(environment, "_install", install)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return built


def test_concurrent_and_later_calls_share_one_build(builds, tmp_path):
    with ThreadPoolExecutor(3) as pool:
        prefixes = set(pool.map(lambda _: environment.ensure(tmp_path, PINS), range(6)))
    assert list(prefixes) == builds


def test_other_pins_or_a_moved_folder_mean_a_new_build(builds, tmp_path):
    environment.ensure(tmp_path / "a", PINS)
    environment.ensure(tmp_path / "a", PINS._replace(pip=("kaldi-io==1.0",)))
    environment.ensure((tmp_path / "a").rename(tmp_path / "b"), PINS)
    assert len(set(builds)) == 3


def test_an_interrupted_build_starts_afresh_and_spares_the_user_s_files(builds, monkeypatch, tmp_path):
    def interrupted(prefix, pins, lock):
        (prefix / "half").touch()
        raise KeyboardInterrupt

    (tmp_path / "thesis.tex").write_text("mine")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(environment, "_install", interrupted)
        environment.ensure(tmp_path, PINS)
    prefix = environment.ensure(tmp_path, PINS)
    assert builds == [prefix] and not (prefix / "half").exists()
    assert (tmp_path / "thesis.tex").read_text() == "mine"


def test_a_folder_with_spaces_is_reached_by_a_plain_path(builds, tmp_path):
    prefix = environment.ensure(tmp_path / "mé env", PINS)
    assert " " not in str(prefix) and prefix.resolve().parent == tmp_path / "mé env"


def test_a_conda_environment_fits_only_with_every_pinned_version(tmp_path):
    (tmp_path / "conda-meta").mkdir()
    (tmp_path / "conda-meta" / "kaldi-5.5-cpu_h1.json").touch()
    assert not environment.satisfies(tmp_path, PINS)
    (tmp_path / "lib/python3.13/site-packages/kaldi_io-0.9.dist-info").mkdir(parents=True)
    assert environment.satisfies(tmp_path, PINS)
    assert not environment.satisfies(tmp_path, PINS._replace(conda=("kaldi=5.6",)))


def test_every_package_is_pinned_and_read_as_conda_reads_it():
    import yaml

    path = ROOT / "envs" / "environment.yaml"
    *conda, pip = yaml.safe_load(path.read_text())["dependencies"]
    assert environment.read_pins(path) == Pins(tuple(conda), tuple(pip["pip"]))


def run(*command, cwd=None):
    """./run, told to use the environment of these tests."""
    if not environment.satisfies(Path(sys.prefix), environment.read_pins(ROOT / "envs" / "environment.yaml")):
        pytest.skip("these tests are not running in the pinned environment")
    variables = {**os.environ, "HUBBUB_ENV": sys.prefix, "PYTHONPATH": "/elsewhere", "OMP_NUM_THREADS": "8"}
    return subprocess.run([ROOT / "run", *command], env=variables, cwd=cwd, capture_output=True, text=True)


def test_run_gives_a_command_the_source_one_thread_and_its_own_status(tmp_path):
    done = run(
        "sh", "-c", 'echo "$PYTHONPATH $OMP_NUM_THREADS $OPENBLAS_NUM_THREADS $PWD"; exit 3', cwd=tmp_path
    )
    assert (done.stdout, done.returncode) == (f"{ROOT / 'src'} 1 1 {tmp_path}\n", 3)


def test_run_knows_hubbub_and_names_a_missing_command():
    assert "init" in run("hubbub", "--help").stdout
    missing = run("no-such-command")
    assert (missing.stderr, missing.returncode) == ("no-such-command: No such file or directory\n", 127)
