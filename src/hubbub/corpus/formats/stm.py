"""NIST STM: `recording channel speaker start end [<labels>] words` on each line."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from hubbub.corpus.entry import OPTIONAL, Entry, name_segments
from hubbub.corpus.reading import Reading
from hubbub.corpus.sources import split_folders, split_named
from hubbub.corpus.tables import parse_number

_LABELS = re.compile(r"<([^<>\s]*)>(?:\s+|$)")
_ALTERNATIVES = re.compile(r"\{([^{}/]*/[^{}]*)\}")  # The innermost.
_WORD_TAGS = re.compile(r"(?<=[^\\\s]);\S+")
_OPTIONAL_WORD = re.compile(r"(?<!\S)\((\S+)\)(?!\S)")
_HESITATION = re.compile(r"%hesitation\b", re.IGNORECASE)
_NO_WORD = "@"
_MAX_NESTING = 10


def sources(folder: Path, reading: Reading) -> list[Path]:
    files = reading.files(folder, ".stm")
    if any(split_named(file) == "train" for file in files):
        return files
    return [part for part in split_folders(folder, reading) if reading.files(part, ".stm")]


def count(source: Path, reading: Reading) -> int:
    return sum(map(reading.count_lines, reading.files(source, ".stm")))


def read(source: Path, reading: Reading) -> Iterator[Entry]:
    root = reading.settings.path or source
    root = root if root.is_dir() else root.parent
    entries = []
    for path in [source] if source.is_file() else reading.files(source, ".stm"):
        for origin, line in reading.lines(path):
            if not line.startswith(";;") and (entry := _entry(origin, line, reading)):
                entries.append(replace(entry, audio=reading.audio_named(entry.recording, path, root)))
    yield from name_segments([entry for entry in entries if entry.speaker.lower() != "inter_segment_gap"])


def _entry(origin: str, line: str, reading: Reading) -> Entry | None:
    recording, channel, speaker, first, last, rest = [*line.split(maxsplit=5), *[""] * 5][:6]
    start = parse_number(first)
    end = parse_number(last)
    if start is None or end is None:
        reading.problems.append(f"{origin}: expected `recording channel speaker start end words`.")
        return None
    text, metadata = _words(rest)
    return Entry(
        id="",
        origin=origin,
        text=text,
        speaker=speaker,
        recording=recording,
        start=start,
        end=None if end == -1 else end,
        file_and_channel=(recording, channel),
        metadata=metadata,
        left_out="marked as not to be scored" if "ignore_time_segment_in_scoring" in text.lower() else "",
    )


def _words(text: str) -> tuple[str, dict[str, str]]:
    """The words, taking the first of any alternatives, and the metadata in the labels before them."""
    metadata = {}
    if labels := _LABELS.match(text):
        text = text[labels.end() :]
        metadata["labels"] = labels[1]
        for gender in {"female", "male"}.intersection(labels[1].lower().split(",")):
            metadata["gender"] = gender
    text = _HESITATION.sub("[hesitation]", _WORD_TAGS.sub("", text))
    for _ in range(_MAX_NESTING):
        text = _ALTERNATIVES.sub(_first_reading, text)
    return _OPTIONAL_WORD.sub(rf"{OPTIONAL}\1{OPTIONAL}", text), metadata


def _first_reading(alternatives: re.Match[str]) -> str:
    """Its words are optional if another reading has none."""
    first, *others = (reading.split() for reading in alternatives[1].split("/"))
    words = [word for word in first if word != _NO_WORD]
    if any(other in ([], [_NO_WORD]) for other in others):
        words = [f"({word})" for word in words]
    return f" {' '.join(words)} "
