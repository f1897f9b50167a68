"""The formats of transcripts, and their files' suffixes."""

from pathlib import Path

from hubbub.errors import InputError

SUFFIXES = {
    "text": ".txt",
    "json": ".json",
    "ctm": ".ctm",
    "rttm": ".rttm",
    "srt": ".srt",
    "vtt": ".vtt",
    "textgrid": ".TextGrid",
    "eaf": ".eaf",
}
_FORMATS = {suffix.lower(): name for name, suffix in SUFFIXES.items()} | {".tsv": "text", ".jsonl": "json"}


def format_of(path: Path) -> str:
    if path.suffix.lower() not in _FORMATS:
        raise InputError(
            f"{path}: hubbub writes no {path.suffix or 'such'} files, only {', '.join(_FORMATS)}."
        )
    return _FORMATS[path.suffix.lower()]
