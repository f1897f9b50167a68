"""Snakemake's own reading of its flags, with hubbub's workflow, profiles and defaults."""

import contextlib
import io
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from hubbub.cli import configs
from hubbub.errors import InputError


def parse(argv: Sequence[str], workflow: Path) -> tuple[ArgumentParser, Namespace]:
    """`workflow` is the folder of the Snakefile."""
    from snakemake.cli import parse_args, parse_cores

    profiles = workflow / "workflow" / "profiles"
    ours = [f"--snakefile={workflow / 'Snakefile'}", f"--workflow-profile={profiles / 'default'}"]
    try:
        with contextlib.redirect_stderr(io.StringIO()) as said:
            parser, args = parse_args([*ours, *_with_our_profiles(argv, profiles)])
    except SystemExit as stop:
        if not stop.code:
            raise
        cause = said.getvalue().rpartition(": error: ")[2].strip()  # A hundred lines of usage come first.
        raise InputError(f"hubbub run: {cause.splitlines()[-1]}") from None
    sys.stderr.writelines(line for line in said.getvalue().splitlines(True) if not line.startswith("Using "))
    args.configfile = args.configfile or [configs.default_file(args.directory)]
    args.config = configs.with_absolute_root(args.config or ())
    if args.executor in (None, "local"):
        if args.cores is None:
            args.cores = args.jobs or parse_cores("all")
            args.jobs = None
        args.max_jobs_per_timespan = None  # Its timer would keep the process for a second after the last job.
    else:
        _require_quotable(str(Path(args.directory or ".").resolve()), str(workflow), *args.config)
    return parser, args


def _require_quotable(*texts: str) -> None:
    """Snakemake quotes the words of a cluster's job as Python would, and then gives them to a shell."""
    for text in texts:
        if "\\" in text or ("'" in text and set(text) & set('"$`')):
            raise InputError(
                f"Snakemake cannot pass this to a cluster: {text}\n"
                "Use a name without backslashes and apostrophes."
            )


def _with_our_profiles(argv: Sequence[str], profiles: Path) -> list[str]:
    """`--profile slurm` means ours, unless Snakemake finds one of the user's by that name."""
    from snakemake.cli import get_profile_dir

    words = [part for word in argv for part in (word.split("=", 1) if word == "--profile=slurm" else [word])]
    for n, pair in enumerate(pairwise(words), 1):
        if pair == ("--profile", "slurm") and not get_profile_dir("slurm"):
            words[n] = str(profiles / "slurm")
    return words
