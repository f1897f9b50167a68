"""Read and validate a config."""

from collections.abc import Mapping
from functools import reduce
from pathlib import Path
from typing import Any

from hubbub.config import tree
from hubbub.config.grid import ExperimentGrid
from hubbub.config.model import Config
from hubbub.config.validate import Validator
from hubbub.errors import InputError

MAX_PROBLEMS_SHOWN = 50


def load(
    *paths: Path | str, overrides: Mapping[str, object] | None = None, cwd: Path | None = None
) -> Config:
    """The config in `paths`, each file laid over the one before, and `overrides` (`--config`) over all.

    A relative path starts at the file that holds it, and one in `overrides` at `cwd`. Raises one InputError
    with all problems.
    """
    problems: list[str] = []
    layers = [tree.read_file(Path(path), problems) for path in paths]
    if overrides:
        layers.append(tree.from_python(overrides, "--config", cwd or Path.cwd()))
    return _validate(reduce(tree.merge, layers), problems)


def parse(mapping: Mapping[Any, object], base_folder: Path | str) -> Config:
    """The config in `mapping`, with relative paths from `base_folder`. Only `load` can name lines."""
    return _validate(tree.from_python(mapping, "config", Path(base_folder).absolute()), [])


def _validate(node: tree.Node, problems: list[str]) -> Config:
    root = None
    if isinstance(node.value, dict) and "root" in node.value:
        entries = dict(node.value)
        written = entries["root"]
        root = Validator(problems).build(written, Path | None, ("root",))
        if root and not root.is_dir():
            problems.append(
                f"{written.place}: root: there is no folder {root}. Edit it, or pass --config root=FOLDER."
            )
        entries["root"] = tree.from_python(root, written.source, written.folder)
        node = tree.Node(entries, node.source, node.line, node.folder)
    config: Config = Validator(problems, root).build(node, Config, ())
    if problems:
        distinct = list(dict.fromkeys(problems))  # The systems of a sweep repeat each other's.
        hidden = len(distinct) - MAX_PROBLEMS_SHOWN
        raise InputError("\n".join(distinct[:MAX_PROBLEMS_SHOWN] + [f"And {hidden} more."] * (hidden > 0)))
    ExperimentGrid.of(config)
    return config
