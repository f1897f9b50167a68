"""What is known about speakers and utterances, beside their words."""

import unicodedata
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path

from hubbub.corpus.tables import plain_heading, read_table
from hubbub.errors import InputError
from hubbub.text.files import read_lines

SPEAKER_TABLES = ("speakers.tsv", "speakers.csv", "SPEAKERS.TXT")
HEADINGS = {
    "id": ("id", "utterance", "utterance_id", "utt", "utt_id"),
    "speaker": ("speaker", "speaker_id", "spk", "spk_id", "client_id", "talker", "participant"),
    "split": ("split", "partition"),
}
_GENDERS = dict.fromkeys(("f", "female", "female_feminine", "woman"), "f") | dict.fromkeys(
    ("m", "male", "male_masculine", "man"), "m"
)


@cache
def column_name(heading: str) -> str:
    """The name under which a column is kept: in lower case, with `sex` as `gender`."""
    name = plain_heading(heading)
    return "gender" if name == "sex" else name


def tidy_name(name: str) -> str:
    """An id in composed Unicode with plain spaces. Bytes of a file name that are not UTF-8 are escaped."""
    return " ".join(unicodedata.normalize("NFC", name).encode(errors="backslashreplace").decode().split())


def tidy_value(column: str, value: str) -> str:
    """A tidy value, with the usual spellings of gender as `f` and `m`."""
    value = tidy_name(value)
    return _GENDERS.get(value.lower(), value) if column == "gender" else value


def tidy(metadata: Mapping[str, str]) -> dict[str, str]:
    """Metadata under its kept names, without empty values."""
    named = ((column_name(heading), value) for heading, value in metadata.items())
    return {column: tidy_value(column, value) for column, value in named if value.strip()}


def read_metadata(path: Path, encoding: str, key: str) -> dict[str, tuple[int, dict[str, str]]]:
    """The line numbers and rows of a table by their `key`, which is `speaker` or `id`."""
    if path.name == "SPEAKERS.TXT":
        rows = _librispeech_speakers(path, encoding)
    else:
        known = {key: (*HEADINGS[key], "id") if key == "speaker" else HEADINGS[key]}
        rows = read_table(path, encoding, known | {"split": HEADINGS["split"]}, [key])
    table: dict[str, tuple[int, dict[str, str]]] = {}
    for number, row in rows:
        name = tidy_name(row.pop(key))
        if name and table.setdefault(name, (number, tidy(row)))[1] != tidy(row):
            raise InputError(f"{path}:{number}: {name} is listed twice, with different values.")
    return table


def _librispeech_speakers(path: Path, encoding: str) -> Iterator[tuple[int, dict[str, str]]]:
    for number, line in read_lines(path, encoding):
        if not line.startswith(";"):
            yield number, dict(zip(("speaker", "gender", "subset"), line.split("|"), strict=False))
