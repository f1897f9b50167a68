"""Kaldi data directories: text and wav.scp, with optional utt2spk, segments, spk2* and utt2*."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from hubbub.corpus.entry import ArchiveMember, AudioSource, Command, Entry
from hubbub.corpus.metadata import tidy_name
from hubbub.corpus.reading import Reading
from hubbub.corpus.tables import parse_number

_METADATA = re.compile(r"(spk|utt)2(?!(?:spk|utt|dur|num_frames|uniq)$)(\w+)")
_IN_ARCHIVE = re.compile(r"(.+):(\d{1,15})")

Keyed = dict[str, tuple[str, str]]  # for each id: where it stands, and the rest of its line


def sources(folder: Path, reading: Reading) -> list[Path]:
    if reading.exists(folder / "wav.scp"):
        return [folder]
    for parent in (folder, folder / "data"):
        subfolders = [path for path in reading.children(parent) if path.is_dir()] if parent.is_dir() else []
        if found := [path for path in subfolders if reading.exists(path / "wav.scp")]:
            return found
    return []


def count(source: Path, reading: Reading) -> int:
    return reading.count_lines(source / "text")


def read(source: Path, reading: Reading) -> Iterator[Entry]:
    if not source.is_dir():
        reading.problems.append(f"{source}: give the folder that holds wav.scp and text, not a file.")
        return
    present = {path.name for path in reading.children(source)}

    def keyed(name: str) -> Keyed:
        return _keyed(source / name, reading) if name in present or name == "text" else {}

    texts = keyed("text")
    segments = keyed("segments")
    sides = dict(_sides(keyed("reco2file_and_channel"), reading))
    listed = keyed("wav.scp")
    audio = {name: _audio(value, source, reading) for name, (_, value) in listed.items()}
    speakers = {name: tidy_name(speaker) for name, (_, speaker) in keyed("utt2spk").items()} or {
        tidy_name(name): speaker for speaker, (_, names) in keyed("spk2utt").items() for name in names.split()
    }
    columns = [(m[1], m[2], keyed(name)) for name in sorted(present) if (m := _METADATA.fullmatch(name))]
    for _, column, table in columns:
        for origin, value in table.values():
            reading.note_origin({column: value}, origin)

    for name, (origin, text) in texts.items():
        speaker = speakers.get(name, "")
        if speakers and not speaker:
            reading.problems.append(f"{origin}: {name} has no speaker in utt2spk.")
        keys = {"spk": speaker, "utt": name}
        metadata = {column: table[keys[of]][1] for of, column, table in columns if keys[of] in table}
        entry = Entry(id=name, origin=origin, text=text, speaker=speaker, recording=name, metadata=metadata)
        if name in segments:
            entry = _segment(entry, *segments[name], reading)
        if name in segments or not segments:
            entry = replace(
                entry, audio=audio.get(entry.recording), file_and_channel=sides.get(entry.recording)
            )
        yield entry
    for name, (origin, _) in (segments or listed).items():
        if name not in texts:
            yield Entry(id=name, origin=origin, left_out="no transcript")


def _keyed(path: Path, reading: Reading) -> Keyed:
    table: Keyed = {}
    for origin, line in reading.lines(path):
        key, value = [*line.split(maxsplit=1), ""][:2]
        first, earlier = table.setdefault(tidy_name(key), (origin, value))
        if earlier != value:
            reading.problems.append(f"{origin}: {key} is listed differently at {first}. Keep one.")
    return table


def _sides(table: Keyed, reading: Reading) -> Iterator[tuple[str, tuple[str, str]]]:
    for recording, (origin, value) in table.items():
        match value.rsplit(maxsplit=1):
            case [file, channel]:
                yield recording, (file, channel)
            case _:
                reading.problems.append(f"{origin}: expected `recording file channel`.")


def _audio(value: str, source: Path, reading: Reading) -> AudioSource | None:
    if value.endswith("|"):
        # Recipes run in the folder above data/.
        root = source.parent.parent if source.parent.name == "data" else source.parent
        return Command(
            value[:-1].strip(),
            reading.settings.audio or (source if source == reading.settings.path else root),
        )
    if value[:1] in ("'", '"') and value[-1] == value[0]:
        value = value[1:-1]
    if in_archive := _IN_ARCHIVE.fullmatch(value):
        return ArchiveMember(reading.audio_at(in_archive[1], source), int(in_archive[2]))
    return reading.audio_at(value, source) if value else None


def _segment(entry: Entry, origin: str, value: str, reading: Reading) -> Entry:
    recording, *fields = value.split() or [""]
    match [parse_number(field) for field in fields]:
        case [float(start), float(end), *rest] if not rest or (len(rest) == 1 and fields[2].isdecimal()):
            return replace(
                entry,
                recording=tidy_name(recording),
                start=start,
                end=None if end == -1 else end,
                channel=int(fields[2]) if rest else None,
            )
    reading.problems.append(f"{origin}: expected `utterance recording start end [channel]`, in seconds.")
    return entry
