"""Train, decode and score: Snakemake with the packaged workflow.

usage: hubbub run [--configfile FILE] [--directory FOLDER] [--cores N] [other flags of Snakemake]

  --configfile FILE       by default ./config.yaml
  --config KEY=VALUE      overrides the file, as in root=/data/an4
  --directory FOLDER      where work/, logs/ and results/ are written; by default here
  --cores N               by default all
  --dry-run               list the jobs and run none
  --printshellcmds        show Snakemake's usual output in full

`snakemake --help` lists the other flags.
"""

import contextlib
import io
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from hubbub.cli import configs
from hubbub.environment import workflow_folder
from hubbub.errors import InputError

TABLE = Path("results/tables/wer.md")


def main(argv: Sequence[str]) -> int:
    if {"-h", "--help"} & set(argv):
        print(__doc__)
        return 0
    from snakemake.exceptions import CliException, WorkflowError

    try:
        return _run(*_parse(argv))
    except (CliException, WorkflowError) as error:
        raise InputError(str(error)) from None


def _parse(argv: Sequence[str]) -> tuple[ArgumentParser, Namespace]:
    """Snakemake's own reading of the flags, with our defaults."""
    from snakemake.cli import parse_args, parse_cores

    try:
        with contextlib.redirect_stderr(io.StringIO()) as said:
            parser, args = parse_args([f"--snakefile={workflow_folder() / 'Snakefile'}", *argv])
    except SystemExit as stop:
        if not stop.code:
            raise
        cause = said.getvalue().rpartition(": error: ")[2].strip()  # A hundred lines of usage come first.
        raise InputError(f"hubbub run: {cause}") from None
    sys.stderr.write(said.getvalue())
    args.configfile = args.configfile or [configs.default_file(args.directory)]
    args.config = configs.with_absolute_root(args.config or ())
    if args.cores is None and args.jobs is None and args.executor in (None, "local"):
        args.cores = parse_cores("all")
    return parser, args


def _run(parser: ArgumentParser, args: Namespace) -> int:
    from snakemake.cli import args_to_api
    from snakemake.logging import logger

    from hubbub.cli.console import Console

    configs.read(args.configfile, args.config)  # Snakemake's own reading of a faulty file names no line.
    folder = Path(args.directory or ".").absolute()
    try:
        (folder / ".snakemake").mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write in {folder}: {error.strerror}. Choose another --directory.") from None

    in_full = args.dryrun or args.verbose or args.printshellcmds or args.logger or args.quiet is not None
    console = Console(brief=not in_full)
    logger.addFilter(console)
    if not args_to_api(args, parser):
        return 1
    if console.executed and not (args.dryrun or args.targets) and (folder / TABLE).is_file():
        print(f"\n{(folder / TABLE).read_text(encoding='utf-8').rstrip()}", flush=True)
        print(f"\nThe results are in {folder / 'results'}", file=sys.stderr)
    return 0
