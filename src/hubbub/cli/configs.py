"""The config that `--configfile` and `--config` describe."""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path

from hubbub.config.load import load
from hubbub.config.model import Config
from hubbub.errors import InputError

DEFAULT = Path("config.yaml")


def add_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--configfile", nargs="+", type=Path, metavar="FILE", help="default: ./config.yaml")
    parser.add_argument(
        "-C", "--config", nargs="+", default=(), metavar="KEY=VALUE", help="overrides the file"
    )


def default_file(directory: Path | None = None) -> Path:
    """The config.yaml here, else the one in the run's `directory`."""
    for path in (DEFAULT, (directory or Path()) / DEFAULT):
        if path.exists():
            return path
    raise InputError(
        f"There is no {DEFAULT} here. Name one with --configfile, or write one with `hubbub init FOLDER`."
    )


def read(files: Sequence[Path], assignments: Sequence[str]) -> Config:
    """`assignments` are the words after `--config`."""
    if not assignments:
        return load(*files)
    from snakemake.cli import parse_config

    try:
        overrides = parse_config(assignments)
    except ValueError as error:
        raise InputError(f"--config: {error}") from None
    return load(*files, overrides=overrides)


def with_absolute_root(assignments: Sequence[str]) -> list[str]:
    """`root=FOLDER` starts where the command was typed, which Snakemake leaves for `--directory`.

    Snakemake reads the value as YAML, so it is quoted; the spaces keep it from stripping the quotes first.
    """
    anchored = []
    for assignment in assignments:
        if assignment.startswith("root="):
            folder = str(Path(assignment.removeprefix("root=")).expanduser().absolute())
            assignment = f"root= {json.dumps(folder, ensure_ascii=False)} "
        anchored.append(assignment)
    return anchored
