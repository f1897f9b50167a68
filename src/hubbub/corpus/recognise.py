"""Telling a corpus's format from its layout, for `hubbub init`."""

from pathlib import Path

from hubbub.corpus.formats.registry import FORMATS
from hubbub.corpus.reading import Reading
from hubbub.corpus.settings import CorpusSettings
from hubbub.errors import InputError

_LEXICONS = ("lexicon.txt", "*.dic", "*.dict")
_LANGUAGE_MODELS = ("*.arpa", "*.arpa.gz", "*.lm", "*.lm.gz")


def recognise(folder: Path) -> dict[str, str | Path | list[str]]:
    """The corpus keys that read `folder`, in the order to write them. Paths are absolute.

    Always `format` and `path`. Also `lexicon` and `lm`, where
    the corpus holds exactly one such file.
    """
    folder = folder.absolute()
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder.")
    reading = Reading(CorpusSettings(path=folder))
    for name, format_ in FORMATS.items():
        if format_.matches(folder, reading):
            keys: dict[str, str | Path | list[str]] = {"format": name, "path": folder}
            for key, patterns in (("lexicon", _LEXICONS), ("lm", _LANGUAGE_MODELS)):
                found = [file for file in reading.files(folder) if any(map(file.match, patterns))]
                if len(found) == 1:
                    keys[key] = found[0]
            return keys
    raise InputError(
        f"{folder} is in none of the known layouts ({', '.join(FORMATS)}). The simplest is a subfolder for "
        "each speaker, with a .txt transcript beside each audio file."
    )
