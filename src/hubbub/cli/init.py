"""Recognise the layout of the corpus in a folder, and write a short config for it."""

import argparse
import os
import shlex
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

import yaml

from hubbub.cli.configs import DEFAULT
from hubbub.config.names import safe_name
from hubbub.errors import InputError

_COMMENTS = {
    "path": "its own splits are used; those it lacks are held out",
    "tiers": "those that seem to hold speech; take out any that holds a translation or notes",
    "lexicon": "a lexicon file, `graphemes`, or `espeak` with `language: cs`",
    "lm": "without it, an n-gram is trained on the training transcripts",
}
_HEAD = "# Relative paths start at this file. docs/config.md lists every key.\n\ncorpora:"
_TAIL = """\
    # split: {dev: [anna], test: [ben, cleo]}  # your own choice of speakers; or {by: utterance}
    # breakdown: [gender]  # results by any metadata

# `best` makes a third to a half fewer errors than `default`, and takes longer: about two minutes for
# each hour of speech on two cores. Its first run downloads 1 GB. Delete its line to do without.
systems:
  default: {}
  best: {preset: best}
"""


def main(argv: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(prog="hubbub init", description=__doc__)
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="the corpus")
    parser.add_argument(
        "-o", "--configfile", type=Path, default=DEFAULT, metavar="FILE", help="default: ./%(default)s"
    )
    args = parser.parse_args(argv)
    target: Path = args.configfile
    if os.path.lexists(target):
        raise InputError(f"{target} exists already, and was left alone. Name a new file with --configfile.")

    from hubbub.corpus.recognise import recognise

    folder = args.folder.expanduser().resolve()
    keys = recognise(folder)
    text = render(safe_name(folder.name) or "corpus", keys, target.parent.resolve())
    try:
        with target.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise InputError(f"{target}: cannot write the config: {error.strerror}.") from None
    flag = "" if target == DEFAULT else f" --configfile {shlex.quote(str(target))}"
    print(f"Wrote {target} (format: {keys['format']}). Next:\n  hubbub check{flag}\n  hubbub run{flag}")
    return 0


def render(name: str, keys: Mapping[str, object], base: Path) -> str:
    """The config of one corpus, for a file in the folder `base`."""
    lines = [_HEAD, f"  {_yaml(name)}:"]
    for key, value in {**keys, "lexicon": keys.get("lexicon", "graphemes")}.items():
        comment = f"  # {_COMMENTS[key]}" if key in _COMMENTS else ""
        lines.append(f"    {key}: {_yaml(_path(value, base) if isinstance(value, Path) else value)}{comment}")
    if "lm" not in keys:
        lines.append(f"    # lm: lm.arpa.gz  # {_COMMENTS['lm']}")
    return "\n".join([*lines, _TAIL])


def _path(path: Path, base: Path) -> str:
    """Relative where the corpus lies under the config, so that the two can move together."""
    if not path.is_relative_to(base):
        return str(path)
    return "." if path == base else f"./{path.relative_to(base)}"


def _yaml(value: object) -> str:
    """One line of YAML. Dumping a list and dropping its brackets leaves out the end-of-document mark."""
    listed = yaml.safe_dump([value], default_flow_style=True, allow_unicode=True, width=sys.maxsize)
    return listed.strip()[1:-1]
