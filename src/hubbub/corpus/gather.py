"""All of a corpus's entries, with their metadata and the split that the corpus puts them in."""

import os
import unicodedata
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from hubbub.corpus.channels import with_sides
from hubbub.corpus.entry import UNASSIGNED, AudioSource, Entry
from hubbub.corpus.formats.registry import ListFormat, load_format
from hubbub.corpus.metadata import SPEAKER_TABLES, read_metadata, tidy, tidy_name
from hubbub.corpus.reading import Reading
from hubbub.corpus.sources import SPLIT_NAMES, find_sources
from hubbub.errors import InputError

MAX_UTTERANCES = 2_000_000


def gather(reading: Reading) -> list[tuple[str, Entry]]:
    """Each entry with its split. A `split` column can move an entry out of training, never into it."""
    speakers = _MetadataTable(reading.settings.speakers or _find_speaker_table(reading), "speaker", reading)
    utterances = _MetadataTable(reading.settings.utterances, "id", reading)
    splits, entries = [], []
    for split, entry in _entries(reading):
        reading.note_origin(entry.metadata, entry.origin)
        name = tidy_name(entry.id)
        recording = tidy_name(entry.recording) or name
        metadata = tidy(entry.metadata) | utterances.row(name)
        speaker = metadata.pop("speaker", tidy_name(entry.speaker)) or recording
        metadata = speakers.row(speaker) | metadata
        named = metadata.pop("split", "train").lower()
        left_out = entry.left_out or (UNASSIGNED if named == "unassigned" else "")
        if named not in SPLIT_NAMES and not left_out:
            reading.problems.append(
                f"The `split` of speaker {speaker} is {named!r}: write train, dev, test or unassigned."
            )
        splits.append(SPLIT_NAMES.get(named, split) if split == "train" else split)
        entries.append(
            replace(
                entry, id=name, recording=recording, speaker=speaker, metadata=metadata, left_out=left_out
            )
        )
        _refuse_too_many(len(entries))
    if all(entry.left_out for entry in entries):  # A corpus that assigns nothing leaves the splits to us.
        entries = [replace(e, left_out="") if e.left_out == UNASSIGNED else e for e in entries]
    speakers.report_gaps({entry.speaker for entry in entries if not entry.left_out}, reading)
    utterances.report_gaps({entry.id for entry in entries if not entry.left_out}, reading)
    _refuse_commands(entries, reading)
    _refuse_respelt_speakers(entries, reading)
    return _without_repeats(zip(splits, with_sides(entries), strict=True), reading)


def _entries(reading: Reading) -> Iterator[tuple[str, Entry]]:
    format_ = load_format(reading.settings.format)
    found = find_sources(reading, format_.sources)
    sources = [(split, source) for split in found for source in found[split]]
    if isinstance(format_, ListFormat):
        _refuse_too_many(sum(format_.count(source, reading) for _, source in sources))
    for split, source in sources:
        problems = len(reading.problems)
        is_empty = True
        try:
            for entry in format_.read(source, reading):
                is_empty = False
                yield split, entry
        except InputError as error:
            reading.problems.append(str(error))
        if is_empty and len(reading.problems) == problems:
            reading.problems.append(f"{source} lists no utterances in `{reading.settings.format}` format.")


def _refuse_too_many(count: int) -> None:
    if count > MAX_UTTERANCES:
        raise InputError(f"The corpus has more than {MAX_UTTERANCES:,} utterances, which is the limit.")


def _find_speaker_table(reading: Reading) -> Path | None:
    """A speaker table at the top of the corpus, or beside its training part."""
    settings = reading.settings
    train = settings.train[0] if isinstance(settings.train, tuple) and settings.train else settings.train
    top = train if isinstance(train, Path) else settings.path
    assert top is not None
    folder = top if top == settings.path and top.is_dir() else top.parent
    return next((folder / name for name in SPEAKER_TABLES if reading.exists(folder / name)), None)


class _MetadataTable:
    """An optional table of metadata. Spreadsheets drop the zeros that lead an id, so those do not count."""

    def __init__(self, path: Path | None, key: str, reading: Reading) -> None:
        self.path = path
        self.key = key
        self.rows: dict[str, dict[str, str]] = {}
        if path:
            reading.exists(path)
            try:
                for name, (number, row) in read_metadata(path, reading.settings.encoding, key).items():
                    self.rows[name] = row
                    reading.note_origin(row, f"{path}:{number}")
            except InputError as error:
                reading.problems.append(str(error))

    def _spelling(self, name: str) -> str:
        return name if name in self.rows or not name.isdecimal() else name.lstrip("0") or "0"

    def row(self, name: str) -> dict[str, str]:
        return self.rows.get(self._spelling(name), {})

    def report_gaps(self, names: set[str], reading: Reading) -> None:
        missing = sorted(name for name in names if self._spelling(name) not in self.rows)
        if self.rows and missing:
            message = f"{self.path} has no row for {len(missing):,} of {len(names):,} {self.key}s"
            given = self.path in (reading.settings.speakers, reading.settings.utterances)
            fatal = given and len(missing) == len(names)
            (reading.problems if fatal else reading.notes).append(f"{message}: {', '.join(missing[:5])}.")


def _refuse_commands(entries: list[Entry], reading: Reading) -> None:
    if reading.settings.allow_commands:
        return
    for entry in entries:
        if command := entry.command:
            reading.problems.append(
                f"{entry.origin}: the audio of {entry.id} is a shell command (`{command.line[:80]}`). "
                "If you trust this corpus to run code, set `allow_commands: true`."
            )
            return


def _refuse_respelt_speakers(entries: list[Entry], reading: Reading) -> None:
    """Taken for two people, `Jan` and `jan` could land on both sides of a split."""
    spellings: dict[str, Entry] = {}
    for entry in {e.speaker: e for e in entries if e.speaker != e.recording}.values():
        first = spellings.setdefault(unicodedata.normalize("NFKC", entry.speaker).casefold(), entry)
        if first is not entry:
            reading.problems.append(
                f"{entry.origin}: speaker {entry.speaker} is {first.speaker} at {first.origin}. "
                "Spell them alike or, if they are two people, further apart."
            )


def _without_repeats(gathered: Iterable[tuple[str, Entry]], reading: Reading) -> list[tuple[str, Entry]]:
    """Drop an entry that is listed twice alike. Two that only share a name are a problem."""
    entries: dict[tuple[str, str], Entry] = {}
    recordings: dict[tuple[str, str], Entry] = {}
    for split, entry in gathered:
        first = entries.setdefault((split, entry.id), entry)
        if first is not entry and replace(entry, origin=first.origin) != first:
            reading.problems.append(f"{entry.origin}: the id {entry.id} is also used at {first.origin}.")
        elif entry.audio:
            first = recordings.setdefault((split, entry.recording), entry)
            if first.audio != entry.audio:  # Lhotse may keep each channel of a recording in its own file.
                entries[split, entry.id] = replace(
                    entry, recording=f"{entry.recording}-{_label(entry.audio)}"
                )
    return [(split, entry) for (split, _), entry in entries.items()]


def _label(audio: AudioSource) -> str:
    return f"{zlib.crc32(os.fsencode(str(audio))):08x}"
