"""Do a whole run on the packaged corpus of synthetic speech."""

import argparse
from collections.abc import Sequence

from hubbub.cli import run
from hubbub.environment import workflow_folder


def main(argv: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="hubbub demo", description=__doc__, epilog="Other flags go to `hubbub run`.", allow_abbrev=False
    )
    parser.add_argument(
        "-d", "--directory", default="hubbub-demo", help="where to write (default: %(default)s)"
    )
    args, rest = parser.parse_known_args(argv)
    config = workflow_folder() / "config.yaml"
    return run.main(["--configfile", str(config), f"--directory={args.directory}", *rest])
