"""Train, decode and score: Snakemake with the packaged workflow.

usage: hubbub run [--configfile FILE] [--directory FOLDER] [--cores N] [other flags of Snakemake]

  --configfile FILE       by default ./config.yaml
  --config KEY=VALUE      overrides the file, as in root=/data/an4
  --directory FOLDER      where work/, logs/ and results/ are written; by default here
  --cores N               by default all
  --profile slurm         submit the jobs to a SLURM cluster
  --dry-run               list the jobs and run none
  --printshellcmds        show Snakemake's usual output in full

`snakemake --help` lists the other flags.
"""

import contextlib
import gc
import signal
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from hubbub.cli import configs, flags
from hubbub.environment import workflow_folder
from hubbub.errors import InputError
from hubbub.runtime import lock

TABLE = Path("results/tables/wer.md")


def main(argv: Sequence[str]) -> int:
    if {"-h", "--help"} & set(argv):
        print(__doc__)
        return 0
    gc.set_threshold(200_000)  # Snakemake's imports make little garbage, and much to search for it.
    from snakemake.exceptions import CliException, WorkflowError

    try:
        parser, args = flags.parse(argv, workflow_folder())
        return _run(parser, args)
    except (CliException, WorkflowError) as error:
        raise InputError(str(error)) from None
    finally:
        gc.freeze()  # Nor need Python search on its way out.


def _run(parser: ArgumentParser, args: Namespace) -> int:
    from snakemake.cli import args_to_api
    from snakemake.logging import logger

    from hubbub.cli.console import ConsoleFilter

    configs.read(args.configfile, args.config)  # Snakemake's own reading of a faulty file names no line.
    folder = Path(args.directory or ".").absolute()
    try:
        (folder / ".snakemake").mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write in {folder}: {error.strerror}. Choose another --directory.") from None

    in_full = args.dryrun or args.verbose or args.printshellcmds or args.logger or args.quiet is not None
    console = ConsoleFilter(brief=not in_full, remote=args.executor not in (None, "local"))
    logger.addFilter(console)

    def interrupt(*_: object) -> None:
        console.interrupted = True
        lock.dismiss_jobs()
        raise KeyboardInterrupt

    signal.signal(signal.SIGINT, interrupt)
    with contextlib.suppress(KeyboardInterrupt):
        succeeded = args_to_api(args, parser)
    if console.interrupted:
        print("\nInterrupted. Give the same command to go on from here.", file=sys.stderr)
        return 130
    if not succeeded:
        return 1
    if console.executed and not (console.jobs or in_full):
        print("Nothing to be done: all results are up to date.", file=sys.stderr)
    if console.executed and not (args.dryrun or args.targets) and (folder / TABLE).is_file():
        print(f"\n{(folder / TABLE).read_text(encoding='utf-8').rstrip()}", flush=True)
        print(f"\nThe results are in {folder / 'results'}", file=sys.stderr)
    return 0
