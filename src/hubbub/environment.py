"""Find or build the pinned environment, and run commands in it.

This runs before the environment exists, so it keeps to the standard library of Python 3.9.
"""

from __future__ import annotations

import contextlib
import hashlib
import os
import platform
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, NoReturn

from hubbub.errors import InputError

RATTLER = "py-rattler==0.25.0"  # The last release that supports Python 3.9.

_PACKAGE = Path(__file__).resolve().parent
_BUILT = "hubbub-built"  # Written last, and holds the path that the environment's files refer to.
_SHELL_SAFE = re.compile(r"[\w./+@-]+", re.ASCII)


class Pins(NamedTuple):
    """The packages of envs/environment.yaml."""

    conda: tuple[str, ...]
    pip: tuple[str, ...]


def workflow_folder() -> Path:
    """The folder with the Snakefile: inside the package if that came as a wheel, else the checkout."""
    return _PACKAGE / "bundle" if _installed() else _PACKAGE.parents[1]


def read_pins(path: Path) -> Pins:
    pins = re.findall(r"^ +- +([\w.-]+=\S+)", path.read_text(encoding="utf-8"), re.MULTILINE)
    return Pins(tuple(pin for pin in pins if "==" not in pin), tuple(pin for pin in pins if "==" in pin))


def satisfies(prefix: Path, pins: Pins) -> bool:
    """Whether `prefix` is a conda environment with every pinned package at its version."""
    conda = {tuple(record.name.rsplit("-", 2)[:2]) for record in prefix.glob("conda-meta/*.json")}
    if not all(tuple(pin.split("=")[:2]) in conda for pin in pins.conda):
        return False
    wheels = {_canonical(info.stem) for info in prefix.glob("lib/python3.??/site-packages/*.dist-info")}
    return all(_canonical(pin) in wheels for pin in pins.pip)


def find() -> Path:
    """The environment's prefix: one that is active or named and fits the pins, else our own."""
    pins = read_pins(workflow_folder() / "envs" / "environment.yaml")
    chosen = os.environ.get("HUBBUB_ENV")
    folder = Path(chosen).expanduser().resolve() if chosen else None
    active = [Path(prefix) for prefix in (sys.prefix, os.environ.get("CONDA_PREFIX")) if prefix]
    for prefix in [folder] if folder else active:
        if satisfies(prefix, pins):
            return _shell_safe(prefix)
    return ensure(folder or (cache_folder() if _installed() else workflow_folder() / ".env"), pins)


def ensure(folder: Path, pins: Pins) -> Path:
    """Build the environment unless it is there, in a subfolder of its own that is named after the pins."""
    import fcntl  # Windows lacks it, and must get as far as the message that says so.

    name = f"hubbub-{_digest(repr((sorted(pins.conda), sorted(pins.pip))))}"
    folder.mkdir(parents=True, exist_ok=True)
    prefix = _shell_safe(folder) / name
    if not _is_built(prefix):
        with (folder / f"{name}.lock").open("a") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                _say(f"Waiting for another process, which is building {folder / name}")
                fcntl.flock(lock, fcntl.LOCK_EX)
            if not _is_built(prefix):
                _say(f"Building the environment in {folder / name} (once; about 3 GB)")
                if prefix.exists():
                    shutil.rmtree(prefix)
                prefix.mkdir()
                _install(prefix, pins, lock.fileno())
                (prefix / _BUILT).write_bytes(os.fsencode(prefix))
    return prefix


def variables(prefix: Path) -> dict[str, str]:
    """The environment variables of a command in `prefix`, which its jobs inherit."""
    if _installed():  # The other packages beside ours were made for another Python.
        source = _link(_PACKAGE, cache_folder() / "links" / _digest(str(_PACKAGE)) / "hubbub").parent
    else:
        source = _shell_safe(_PACKAGE.parent) if os.pathsep in str(_PACKAGE) else _PACKAGE.parent
    return {
        **_isolated(),
        "PATH": os.pathsep.join([str(prefix / "bin"), os.environ.get("PATH", os.defpath)]),
        "PYTHONPATH": str(source),
        "PYTHONUTF8": "1",
        # Workers are processes and threads of our own, and each has one core.
        "OMP_NUM_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
        # Left alone, glibc hands each utterance's arrays back to the system, and faults them in again.
        "MALLOC_TRIM_THRESHOLD_": str(64 << 20),
        "MALLOC_MMAP_THRESHOLD_": str(8 << 20),
    }


def launch(command: Sequence[str]) -> NoReturn:
    """Replace this process by `command`, in the environment."""
    try:
        require_supported_machine()
        prefix = find()
        environment = variables(prefix)
    except InputError as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(f"Cannot set up the environment: {error}\nHUBBUB_ENV may name another folder for it.")
    except KeyboardInterrupt:
        sys.exit(130)
    if command[0] == "hubbub":
        command = [str(prefix / "bin" / "python"), "-P", "-m", "hubbub.cli", *command[1:]]
    try:
        os.execvpe(command[0], list(command), environment)
    except OSError as error:
        _say(f"{command[0]}: {error.strerror}")
        sys.exit(127)


def main() -> NoReturn:
    """The `hubbub` command of a pip installation."""
    launch(["hubbub", *sys.argv[1:]])


def require_supported_machine() -> None:
    """conda-forge builds kalpy and SCTK for no other."""
    if (sys.platform, platform.machine()) != ("linux", "x86_64"):
        raise InputError(
            f"hubbub runs only on x86-64 Linux, and this is {platform.system()} on {platform.machine()}. "
            "On Windows, use WSL. On a Mac or an Arm machine, use an x86-64 virtual machine or a server."
        )


def _install(prefix: Path, pins: Pins, lock: int) -> None:
    def step(doing: str, *command: str | Path) -> None:
        _say(f"  {doing}")
        # A step that outlives a killed build keeps the lock, so that no new build starts beside it.
        done = subprocess.run(command, stdout=sys.stderr, env=_isolated(), pass_fds=[lock], check=False)
        if done.returncode:
            raise InputError(f"The environment was not built: {doing} failed, for the reason above.")

    tools = prefix / "hubbub-tools"
    install = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-warn-script-location"]
    step("fetching the installer", _python_with_pip(tools), *install, "--target", tools / "rattler", RATTLER)
    installer: list[str | Path] = [sys.executable, "-I", _PACKAGE / "installer.py", tools / "rattler"]
    step("installing Kaldi and other conda-forge packages", *installer, prefix, *pins.conda)
    step("installing Snakemake and other PyPI packages", prefix / "bin" / "python", *install, *pins.pip)
    shutil.rmtree(tools)
    command = prefix / "bin" / "hubbub"
    command.write_text('#!/bin/sh\nexec "${0%/*}/python" -P -m hubbub.cli "$@"\n')
    command.chmod(0o755)


def _python_with_pip(tools: Path) -> str | Path:
    """Distributions leave out pip, or the ensurepip that venv needs. Either is enough."""
    if not subprocess.run(
        [sys.executable, "-m", "pip", "-V"], capture_output=True, env=_isolated()
    ).returncode:
        return sys.executable
    if not subprocess.run([sys.executable, "-m", "venv", tools], capture_output=True).returncode:
        return tools / "bin" / "python"
    raise InputError(
        f"{sys.executable} has neither pip nor ensurepip. Install one (on Debian: apt install python3-pip), "
        f"or make and activate a conda environment from {workflow_folder() / 'envs' / 'environment.yaml'}."
    )


def _isolated() -> dict[str, str]:
    """The caller's variables, less those that would mix other packages into ours, or slow each import."""
    foreign = {"PYTHONHOME", "PYTHONPATH", "PYTHONDONTWRITEBYTECODE", "PIP_TARGET", "PIP_PREFIX"}
    kept = {name: value for name, value in os.environ.items() if name not in foreign}
    pip = {"PIP_USER": "0", "PIP_REQUIRE_VIRTUALENV": "0", "PIP_ROOT_USER_ACTION": "ignore"}
    return {**kept, **pip, "PYTHONNOUSERSITE": "1"}


def _shell_safe(folder: Path) -> Path:
    """`folder`, or a link to it: Snakemake and conda's scripts put the prefix in commands without quotes."""
    if _SHELL_SAFE.fullmatch(str(folder)):
        return folder
    return _link(folder, cache_folder() / "links" / _digest(str(folder)))


def _link(target: Path, link: Path) -> Path:
    link.parent.mkdir(parents=True, exist_ok=True)
    with contextlib.suppress(FileExistsError):
        link.symlink_to(target)
    return link


def _is_built(prefix: Path) -> bool:
    stamp = prefix / _BUILT
    return stamp.is_file() and stamp.read_bytes() == os.fsencode(prefix)


def _installed() -> bool:
    return (_PACKAGE / "bundle").is_dir()


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").absolute() / "hubbub"


def _canonical(name_and_version: str) -> str:
    return re.sub(r"[-_.=]+", "-", name_and_version).lower()


def _digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:12]


def _say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
