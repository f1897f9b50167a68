"""A CSV or TSV file with a row for each utterance, as Common Voice has."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from hubbub.corpus.channels import LETTERS
from hubbub.corpus.entry import Entry, name_files, name_segments
from hubbub.corpus.metadata import HEADINGS
from hubbub.corpus.reading import Reading
from hubbub.corpus.tables import Headings, NoHeadingsError, parse_number, plain_heading, read_table
from hubbub.errors import InputError

_HEADINGS = HEADINGS | {
    "audio": (
        *("audio", "path", "file", "filename", "file_name", "file_path"),
        *("audio_path", "audio_file", "audio_filepath", "wav", "wav_path", "wav_filename"),
    ),
    "text": ("text", "sentence", "transcript", "transcription", "words"),
    "start": ("start", "begin", "start_time", "onset"),
    "end": ("end", "stop", "end_time"),
    "channel": ("channel",),
}
_REQUIRED = ("audio", "text")


def sources(folder: Path, reading: Reading) -> list[Path]:
    """The tables with the needed columns; failing that, those whose refusal will say what is missing."""
    tables = [path for path in reading.children(folder) if path.suffix.lower() in (".csv", ".tsv")]
    usable = [path for path in tables if _has_headings(path, reading)]
    return usable or (tables if reading.settings.format == "table" else [])


def count(source: Path, reading: Reading) -> int:
    return reading.count_lines(source) - 1  # The headings.


def read(source: Path, reading: Reading) -> Iterator[Entry]:
    reading.exists(source)
    folder = source.parent
    clips = folder / "clips" if (folder / "clips").is_dir() else folder
    entries, files = [], []
    for number, row in read_table(source, reading.settings.encoding, _headings(reading), _REQUIRED):
        origin = f"{source}:{number}"
        name = row.pop("audio")
        try:
            entry = _entry(origin, row)
            if not Path(name).name:
                raise ValueError("the row names no audio file")
        except ValueError as error:
            reading.problems.append(f"{origin}: {error}.")
            continue
        file = reading.audio_at(name, clips)
        if not reading.exists(file):
            file = reading.audio_named(name, source, folder) or file
        # Common Voice's spontaneous speech lists its clips before anyone has transcribed them.
        if not entry.text and ("prompt_id" in row or source.name.startswith("ss-corpus")):
            entry = replace(entry, left_out="no transcript")
        entries.append(entry)
        files.append(file)
    names = name_files(files, folder)
    yield from name_segments(
        [
            replace(entry, audio=file, recording=names[file])
            for entry, file in zip(entries, files, strict=True)
        ]
    )


def _headings(reading: Reading) -> Headings:
    return _HEADINGS | {name: (plain_heading(heading),) for name, heading in reading.settings.columns.items()}


def _has_headings(path: Path, reading: Reading) -> bool:
    try:
        next(read_table(path, reading.settings.encoding, _headings(reading), _REQUIRED), None)
    except InputError as error:
        return not isinstance(error, NoHeadingsError)  # Any other fault is for `read` to report.
    return True


def _entry(origin: str, row: dict[str, str]) -> Entry:
    # NeMo's `offset` is the start. Beside an onset, it is the end.
    if "offset" in row and (meaning := "end" if "start" in row else "start") not in row:
        row[meaning] = row.pop("offset")
    has_both = "start" in row and "end" in row
    start = _seconds(row.pop("start", ""))
    end = _seconds(row.pop("end", ""))
    if start is not None and end is None and (duration := _seconds(row.get("duration", ""))) is not None:
        end = start + duration
    if has_both and (start is None) != (end is None):
        raise ValueError("give both start and end, or neither for the whole file")
    return Entry(
        id=row.pop("id", ""),
        origin=origin,
        text=row.pop("text"),
        speaker=row.pop("speaker", ""),
        start=start or 0.0,
        end=None if end == -1 else end,
        channel=_channel(row.pop("channel", "")),
        metadata=row,
    )


def _seconds(cell: str) -> float | None:
    if not cell:
        return None
    seconds = 0.0
    for part in cell.split(":", 2):
        if (number := parse_number(part)) is None:
            raise ValueError(f"{cell!r} is not a time; write seconds, or h:mm:ss.s")
        seconds = 60 * seconds + number
    return seconds


def _channel(cell: str) -> int | None:
    number = parse_number(cell)
    if number is not None and number >= 1 and number.is_integer():
        return int(number) - 1
    if cell and cell.lower() not in LETTERS:
        raise ValueError(f"{cell!r} is not a channel; count from 1, or write A or B")
    return LETTERS.get(cell.lower())
