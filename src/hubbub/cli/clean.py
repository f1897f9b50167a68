"""Free the intermediates in work/, and their logs, that the config no longer needs."""

import argparse
import contextlib
import shutil
from collections.abc import Sequence
from pathlib import Path

from hubbub.cli import configs
from hubbub.errors import InputError
from hubbub.plan.build import Plan
from hubbub.plan.fingerprint import MARKER
from hubbub.runtime import lock
from hubbub.runtime.leftovers import find_leftovers


def main(argv: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(prog="hubbub clean", description=__doc__)
    configs.add_flags(parser)
    parser.add_argument("-d", "--directory", type=Path, default=Path(), help="the run's; default: here")
    parser.add_argument("-n", "--dry-run", action="store_true", help="list, and remove nothing")
    parser.add_argument("--force", action="store_true", help="even if the config needs none of the models")
    args = parser.parse_args(argv)
    files = args.configfile or [configs.default_file(args.directory)]
    config = configs.read(files, configs.with_absolute_root(args.config))
    if not all((args.directory / name).is_dir() for name in ("work", ".snakemake")):
        raise InputError(f"There is no run in {args.directory.absolute()}. Name its folder with --directory.")
    try:
        with contextlib.chdir(args.directory):
            _clean(Plan(config), dry_run=args.dry_run, force=args.force)
    except OSError as error:
        raise InputError(f"Cannot clean {args.directory.absolute()}: {error}") from None
    return 0


def _clean(plan: Plan, *, dry_run: bool, force: bool) -> None:
    if not dry_run:
        lock.occupy()
    leftovers = find_leftovers(plan)
    if not (dry_run or force) and _takes_every_model(leftovers.unneeded):
        raise InputError(
            f"The config needs none of the models that were trained in {Path.cwd()}. It may be another run's "
            "config, or name files that are now missing. To remove them all the same, add --force."
        )
    size = 0
    for path in leftovers.unneeded:
        size += sum(each.lstat().st_size for each in (path, *path.rglob("*")))
        print(path)
        if not dry_run:
            _remove(path)
    for path in leftovers.spared:
        print(f"Kept {path}, as it has a file that was added or changed after its step ended.")
    verb = "Would free" if dry_run else "Freed"
    print(f"{verb} {size / 1e6:,.1f} MB." if leftovers.unneeded else "Nothing to remove.")


def _takes_every_model(unneeded: list[Path]) -> bool:
    models = {done.parent for done in Path("work/train").glob(f"*/{MARKER}*")}
    return bool(models) and models <= set(unneeded)


def _remove(path: Path) -> None:
    if path.is_symlink() or not path.is_dir():
        path.unlink()
        return
    shutil.rmtree(path)
