"""Telling a corpus's format from its layout, for `hubbub init`."""

from fnmatch import fnmatch
from pathlib import Path

from hubbub.corpus.entry import first_subfolder
from hubbub.corpus.formats import elan, textgrid
from hubbub.corpus.formats.registry import FORMAT_NAMES, load_format
from hubbub.corpus.metadata import SPEAKER_TABLES
from hubbub.corpus.reading import AUDIO_SUFFIXES, Reading
from hubbub.corpus.settings import CorpusSettings
from hubbub.errors import InputError

_RESOURCES = {
    "lexicon": ("lexicon.txt", "*.dic", "*.dict"),
    "lm": ("*.arpa", "*.arpa.gz", "*.lm", "*.lm.gz"),
}
_DEPTH = 4
_MAX_FOLDERS = 200  # that are tried at each depth
_DATA_FOLDERS = ("data", "corpus", "recordings", "sessions")


def recognise(folder: Path) -> dict[str, str | Path | list[str]]:
    """The corpus keys that read `folder`, in the order to write them. Paths are absolute.

    Always `format` and `path`. Also `tiers` where annotation files have several, and `lexicon` and `lm`
    where the corpus holds exactly one such file.
    """
    folder = folder.absolute()
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder.")
    reading = Reading(CorpusSettings(path=folder))
    name, folder = _find_corpus(folder, reading)
    keys: dict[str, str | Path | list[str]] = {"format": name, "path": folder}
    if name == "elan":
        keys["path"] = _above_the_speakers(folder, reading)
    if tiers := _proposed_tiers(name, folder, reading):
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


def _above_the_speakers(folder: Path, reading: Reading) -> Path:
    """A subfolder such as `data` that holds everything would pass for the only speaker."""
    below = {first_subfolder(file, folder) for file in reading.files(folder, elan.SUFFIX, *AUDIO_SUFFIXES)}
    has_table = any((folder / name).exists() for name in SPEAKER_TABLES)
    if len(below) != 1 or has_table:
        return folder
    [name] = below
    return folder / name if name.lower() in _DATA_FOLDERS else folder


def _proposed_tiers(format_name: str, folder: Path, reading: Reading) -> list[str]:
    if format_name != "elan":
        return textgrid.likely_tiers(folder, reading) if format_name == "textgrid" else []
    documents = elan.read_documents(reading.files(folder, elan.SUFFIX), reading).values()
    if all(len(document.tiers) < 2 for document in documents):
        return []
    return sorted({name for document in documents for name in elan.likely_tiers(document)})


def _format_of(folder: Path, reading: Reading) -> str | None:
    return next((name for name in FORMAT_NAMES if load_format(name).sources(folder, reading)), None)
