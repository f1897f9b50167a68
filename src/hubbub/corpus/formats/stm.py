"""NIST STM: `recording channel speaker start end [<labels>] words` on each line."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from hubbub.corpus.entry import Entry, name_segments
from hubbub.corpus.reading import Reading
from hubbub.corpus.sources import split_folders, split_named
from hubbub.corpus.tables import parse_number

_SIDES = {"a": 0, "b": 1} | {str(channel + 1): channel for channel in range(64)}
_LABELS = re.compile(r"<([^<>\s]*)>(?:\s+|$)")
_ALTERNATIVES = re.compile(r"\{\s*([^{}/]*)/[^{}]*\}")
_WORD_TAGS = re.compile(r"(?<=[^\\\s]);\S+")
_NO_WORD = re.compile(r"(?<!\S)@(?!\S)")


def sources(folder: Path, reading: Reading) -> list[Path]:
    files = reading.files(folder, ".stm")
    if any(split_named(file) == "train" for file in files):
        return files
    return [part for part in split_folders(folder, reading) if reading.files(part, ".stm")]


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
    start, end = parse_number(first), parse_number(last)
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
        side=_SIDES.get(channel.lower()),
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
    text = _WORD_TAGS.sub("", text)
    return _ALTERNATIVES.sub(lambda match: _NO_WORD.sub("", match[1]), text), metadata
