"""SpeechDat and SPEECON: a SAM label file (.CSO, .DEO, …) beside each headerless recording."""

import re
from collections.abc import Iterator
from pathlib import Path

from hubbub.corpus.entry import Entry, name_files
from hubbub.corpus.reading import Reading
from hubbub.corpus.settings import MAX_RATE, MIN_RATE, RawAudio
from hubbub.corpus.sources import split_folders

_LABEL_FILE = re.compile(r"\.[a-z]{2}o", re.IGNORECASE)  # a language code and O for orthography
_METADATA = {
    "SEX": "gender",
    "AGE": "age",
    "ACC": "accent",
    "REG": "region",
    "ENV": "environment",
    "SCC": "scenario",
    "NET": "network",
    "PHM": "phone_model",
    "MIP": "microphone_position",
    "MIT": "microphone",
    "CCD": "item",
    "SES": "session",
}


def sources(folder: Path, reading: Reading) -> list[Path]:
    return [part for part in split_folders(folder, reading) if any(_label_files(part, reading))]


def read(source: Path, reading: Reading) -> Iterator[Entry]:
    labels = list(_label_files(source, reading))
    names = name_files(labels, source)
    # Copies from CD-ROM often have their names in another case than the labels give.
    files = {(path.parent, path.name.lower()): path for path in reading.files(source)}
    microphone = (reading.settings.channel or 1) - 1
    for path in labels:
        fields = _fields(path, reading)
        transcript = fields.get(f"LB{microphone}", fields.get("LBO", fields.get("LB0")))
        if transcript is None:
            yield Entry(id=names[path], origin=str(path), left_out="no transcript")
            continue
        text = transcript.split(",", 3)[-1]  # after the first, middle and last sample
        # SPEECON keeps each microphone in a file of its own, numbered by the suffix's last character.
        signals = f"{path.name[:-1]}{microphone}", fields.get("SRC", "").split(",")[0], f"{path.name[:-1]}A"
        yield Entry(
            id=names[path],
            origin=str(path),
            text=text,
            audio=next(
                filter(None, (files.get((path.parent, name.strip().lower())) for name in signals)), None
            ),
            raw=reading.settings.raw or _coding(fields),
            speaker=fields.get("SCD") or fields.get("SES", ""),
            metadata={name: fields[key] for key, name in _METADATA.items() if key in fields},
            left_out=_flaw(text),
        )


def _label_files(source: Path, reading: Reading) -> Iterator[Path]:
    for path in reading.files(source):
        if _LABEL_FILE.fullmatch(path.suffix) and path.is_file():
            with path.open("rb") as file:
                if b"LHD:" in file.read(32):
                    yield path


def _fields(path: Path, reading: Reading) -> dict[str, str]:
    fields: dict[str, str] = {}
    last = ""
    for _, line in reading.lines(path):
        key, _, value = (part.strip() for part in line.partition(":"))
        if key == "EXT" and last:  # continues the line before
            fields[last] += f" {value}"
        elif key == "LBO" and key in fields:
            fields[last := key] += " " + value.split(",", 3)[-1]
        else:
            fields[last := key] = value
    return fields


def _coding(fields: dict[str, str]) -> RawAudio | None:
    rate = fields.get("SAM", "")
    if not rate.isdecimal() or not MIN_RATE <= int(rate) <= MAX_RATE:
        return None
    quantisation = re.sub(r"[^A-Z]", "", fields.get("QNT", "").upper())
    if quantisation in ("ALAW", "ULAW", "MULAW"):
        return RawAudio(rate=int(rate), coding="alaw" if quantisation == "ALAW" else "ulaw")
    if not fields.get("SNB", "2").startswith("2"):
        return None
    big_endian = fields.get("SBF", "").lower() in ("10", "hilo")
    return RawAudio(rate=int(rate), coding="pcm16be" if big_endian else "pcm16")


def _flaw(text: str) -> str:
    if "**" in text:
        return "unintelligible"
    if "*" in text:
        return "a mispronounced word"
    return "a word cut off by the recording" if "~" in text else ""
