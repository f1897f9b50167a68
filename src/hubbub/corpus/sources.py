"""Which files or folders of a corpus hold which split."""

import re
from collections.abc import Callable
from pathlib import Path

from hubbub.corpus.reading import Reading
from hubbub.corpus.settings import SPLITS

SPLIT_NAMES = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("dev", "devel", "development", "val", "valid", "validation"), "dev"),
    **dict.fromkeys(("test", "testing", "eval", "evaluation"), "test"),
}


def _words(source: Path) -> list[str]:
    return re.split(r"[\W_]+", source.name.lower().partition(".")[0])


def split_named(source: Path) -> str | None:
    """The split that a name such as `dev-clean` or `an4_test.fileids` speaks of. `train_dev` is dev."""
    named = {SPLIT_NAMES.get(word) for word in _words(source)}
    return next((split for split in reversed(SPLITS) if split in named), None)


def split_folders(folder: Path, reading: Reading) -> list[Path]:
    """For formats that are a tree of files: its subfolders if they are splits, otherwise the tree."""
    subfolders = [path for path in reading.children(folder) if path.is_dir()]
    named = {split_named(path) for path in subfolders} - {None}
    return subfolders if "train" in named and len(named) > 1 else [folder]


def find_sources(reading: Reading, within: Callable[[Path, Reading], list[Path]]) -> dict[str, list[Path]]:
    """The sources of each split. `within` lists those of the corpus's format in a folder."""
    settings = reading.settings

    def expand(key: str, path: Path) -> list[Path]:
        if not reading.exists(path):
            reading.problems.append(f"`{key}`: {path} does not exist.")
            return []
        found = within(path, reading) if path.is_dir() else [path]
        if not found:
            reading.problems.append(f"`{key}`: {path} holds no corpus in `{settings.format}` format.")
        return found

    sources = _by_name(expand("path", settings.path), reading) if settings.path else {}
    for split in SPLITS:
        if given := getattr(settings, split):
            paths = given if isinstance(given, tuple) else (given,)
            sources[split] = [source for path in paths for source in expand(split, path)]
    return sources


def _by_name(found: list[Path], reading: Reading) -> dict[str, list[Path]]:
    def split_of(source: Path) -> str | None:
        return split_named(source) or (split_named(source.parent) if source.parent != top else None)

    top = reading.settings.path
    named = {split: [source for source in found if split_of(source) == split] for split in SPLITS}
    if not named["train"]:
        named["train"] = [source for source in found if not split_of(source)]
    if not named["train"]:  # Such as LibriSpeech's dev-clean on its own.
        return {"train": found}
    # Beside a plain `train`, the likes of `train_2k` and `train_sp` are made from it.
    sources = {split: [s for s in paths if len(_words(s)) == 1] or paths for split, paths in named.items()}
    if not any(map(split_of, named["train"])):
        sources["train"] = named["train"]
    used = {source for paths in sources.values() for source in paths}
    if unused := [source.name for source in found if source not in used]:
        reading.notes.append(f"Not read: {', '.join(unused[:12])}. List parts under `train` to choose them.")
    return {split: paths for split, paths in sources.items() if paths}
