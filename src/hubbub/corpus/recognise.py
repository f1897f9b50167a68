"""Telling a corpus's format from its layout, for `hubbub init`."""

import re
from fnmatch import fnmatch
from pathlib import Path

from hubbub.corpus.formats.registry import FORMAT_NAMES, load_format
from hubbub.corpus.reading import Reading
from hubbub.corpus.settings import CorpusSettings
from hubbub.errors import InputError

_RESOURCES = {
    "lexicon": ("lexicon.txt", "*.dic", "*.dict"),
    "lm": ("*.arpa", "*.arpa.gz", "*.lm", "*.lm.gz"),
}
_DEPTH = 4
_MAX_FOLDERS = 200  # that are tried at each depth
_NOT_SPEECH = re.compile(r"phon|syll|segment|note|comment|transl|gloss|tone|event|noise", re.IGNORECASE)
_WORD_LEVEL = re.compile(r"\bwords?$", re.IGNORECASE)


def recognise(folder: Path) -> dict[str, str | Path | list[str]]:
    """The corpus keys that read `folder`, in the order to write them. Paths are absolute.

    Always `format` and `path`. Also `tiers` for TextGrids that have several, and `lexicon` and `lm` where
    the corpus holds exactly one such file.
    """
    folder = folder.absolute()
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder.")
    reading = Reading(CorpusSettings(path=folder))
    name, folder = _find_corpus(folder, reading)
    keys: dict[str, str | Path | list[str]] = {"format": name, "path": folder}
    if name == "textgrid" and (tiers := likely_tiers(folder, reading)):
        keys["tiers"] = tiers
    for key, patterns in _RESOURCES.items():
        found = [file for file in reading.files(folder) if any(fnmatch(file.name, p) for p in patterns)]
        if len(found) == 1:
            keys[key] = found[0]
    return keys


def _find_corpus(top: Path, reading: Reading) -> tuple[str, Path]:
    """The format and folder of the corpus at `top` or, as an archive unpacks, a few folders below."""
    folders = [top]
    for _ in range(_DEPTH):
        found = [(name, folder) for folder in folders if (name := _format_of(folder, reading))]
        if len(found) > 1:
            names = ", ".join(str(folder.relative_to(top)) for _, folder in found[:12])
            raise InputError(f"{top} holds {len(found):,} corpora. Name one of them: {names}.")
        if found:
            return found[0]
        folders = [child for folder in folders for child in reading.children(folder) if child.is_dir()]
        folders = folders[:_MAX_FOLDERS]
    raise InputError(
        f"{top} is in none of the known layouts ({', '.join(FORMAT_NAMES)}). The simplest is a "
        "subfolder for each speaker, with a .txt transcript beside each audio file."
    )


def _format_of(folder: Path, reading: Reading) -> str | None:
    return next((name for name in FORMAT_NAMES if load_format(name).sources(folder, reading)), None)


def likely_tiers(folder: Path, reading: Reading) -> list[str]:
    """The tiers whose names do not mark them as another layer of annotation; none if there is no choice."""
    from hubbub.corpus.formats.textgrid import interval_tiers

    grids = [list(interval_tiers(path, reading)) for path in reading.files(folder, ".textgrid")]
    if all(len(names) < 2 for names in grids):
        return []
    speech = sorted({name for names in grids for name in names if not _NOT_SPEECH.search(name)})
    return [name for name in speech if not _WORD_LEVEL.search(name)] or speech
