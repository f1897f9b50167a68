"""Check the config and every corpus in it, and report all problems at once. Nothing is written."""

import argparse
import os
import tempfile
from collections.abc import Sequence
from pathlib import Path

from hubbub.cli import configs
from hubbub.config.grid import ExperimentGrid
from hubbub.errors import InputError


def main(argv: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(prog="hubbub check", description=__doc__)
    configs.add_flags(parser)
    parser.add_argument("-c", "--cores", type=_cores, default="all", metavar="N", help="default: all")
    args = parser.parse_args(argv)
    config = configs.read(
        args.configfile or [configs.default_file()], configs.with_absolute_root(args.config)
    )

    from hubbub.check import check

    grid = ExperimentGrid.of(config)
    problems = []
    for name, corpus in config.corpora.items():
        with tempfile.TemporaryDirectory(prefix="hubbub-check-") as folder:
            try:
                languages = grid.languages(corpus)
                report = check(name, corpus, Path(folder), args.cores, grid.rates, grid.columns, languages)
                print(report.rstrip(), end="\n\n", flush=True)
            except InputError as error:
                problems.append(str(error))
    if problems:
        raise InputError("\n\n".join(problems))
    print("Ready for `hubbub run`.")
    return 0


def _cores(text: str) -> int:
    if text == "all":
        return os.process_cpu_count() or 1
    if text.isdecimal() and int(text) > 0:
        return int(text)
    raise argparse.ArgumentTypeError("give a number of 1 or more, or `all`")
