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

import sys
from argparse import Namespace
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
    from snakemake.cli import args_to_api, parse_args
    from snakemake.logging import logger
    from snakemake_interface_common.exceptions import WorkflowError

    from hubbub.cli.console import Console

    try:
        parser, args = parse_args([f"--snakefile={workflow_folder() / 'Snakefile'}", *argv])
    except WorkflowError as error:
        raise InputError(str(error)) from None
    _fill_defaults(args)
    configs.read(args.configfile, args.config)  # Snakemake's own reading of a faulty file names no line.
    folder = Path(args.directory or ".").absolute()

    in_full = args.dryrun or args.verbose or args.printshellcmds or args.logger or args.quiet is not None
    console = Console(brief=not in_full)
    logger.addFilter(console)
    if not args_to_api(args, parser):
        return 1
    if console.executed and not (args.dryrun or args.targets) and (folder / TABLE).is_file():
        print(f"\n{(folder / TABLE).read_text(encoding='utf-8').rstrip()}", flush=True)
        print(f"\nThe results are in {folder / 'results'}", file=sys.stderr)
    return 0


def _fill_defaults(args: Namespace) -> None:
    from snakemake.cli import parse_cores

    args.configfile = args.configfile or [configs.default_file(args.directory)]
    args.config = configs.with_absolute_root(args.config or ())
    if args.cores is None and args.jobs is None and args.executor in (None, "local"):
        args.cores = parse_cores("all")
