"""Hand one system of a finished run to other tools: as the folder of a Kaldi recipe, or as Lhotse's cuts."""

import argparse
import contextlib
import logging
from collections.abc import Collection, Sequence
from pathlib import Path

from hubbub.cli import configs
from hubbub.errors import InputError
from hubbub.plan.build import Plan
from hubbub.plan.results import Export
from hubbub.runtime import lock
from hubbub.runtime.status import Status
from hubbub.workers import Workers


def main(argv: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(prog="hubbub export", description=__doc__, allow_abbrev=False)
    add = parser.add_argument
    add("tool", choices=["kaldi", "lhotse"], help="what is to read it")
    configs.add_flags(parser)
    add("-d", "--directory", type=Path, default=Path(), help="the run's; default: here")
    add("-o", "--output", type=Path, required=True, metavar="FOLDER", help="a new folder")
    add("--corpus", metavar="NAME", help="if the config has several")
    add("--system", metavar="NAME", help="if the config has several")
    add("--jobs", type=int, default=4, metavar="N", help="Kaldi's number of jobs in exp/ali (default: 4)")
    add("-c", "--cores", type=int, metavar="N", help="default: all")
    args = parser.parse_args(argv)
    if args.jobs < 1 or (args.cores is not None and args.cores < 1):
        parser.error("--jobs and --cores take a number of 1 or more")
    files = args.configfile or [configs.default_file(args.directory)]
    config = configs.read(files, configs.with_absolute_root(args.config))
    if not (args.directory / "work").is_dir():
        raise InputError(f"There is no run in {args.directory.absolute()}. Name its folder with --directory.")
    output = args.output.resolve()
    logging.basicConfig(format="%(message)s", level=logging.INFO)
    with contextlib.chdir(args.directory):
        step = _finished(Plan(config), args.corpus, args.system)
        if args.tool == "kaldi":
            from hubbub.export.kaldi.recipe import export_kaldi

            export_kaldi(step, output, args.jobs, Workers.of(args.cores))
        else:
            from hubbub.export.cuts import export_lhotse  # Lhotse takes seconds to import.

            export_lhotse(step, output, Workers.of(args.cores))
    print(f"The export is in {output}")
    return 0


def _finished(plan: Plan, corpus: str | None, system: str | None) -> Export:
    if not plan.exports:
        raise InputError("The config has no system with a model, so there is nothing to export.")
    corpus = _choose("--corpus", corpus, dict.fromkeys(name for name, _ in plan.exports))
    system = _choose("--system", system, [name for tested, name in plan.exports if tested == corpus])
    step = plan.exports[corpus, system]
    if lock.is_occupied():
        raise lock.refusal()
    if not Status(plan).is_finished(step):
        raise InputError(
            f"The run in {Path.cwd()} has no results for {step.label} that are up to date with this config. "
            "Give `hubbub run` the same config first."
        )
    return step


def _choose(flag: str, given: str | None, names: Collection[str]) -> str:
    if given not in names and (given or len(names) > 1):
        raise InputError(f"Give {flag} one of these: {', '.join(names)}.")
    return given or next(iter(names))
