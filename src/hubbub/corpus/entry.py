"""What a format's reader says about an utterance, before its text or audio has been looked at."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from hubbub.corpus.settings import RawAudio


@dataclass(frozen=True, slots=True)
class Command:
    """A shell command that writes an audio file to its standard output."""

    line: str
    folder: Path


@dataclass(frozen=True, slots=True, kw_only=True)
class Entry:
    """One utterance as the corpus lists it."""

    id: str
    origin: str  # file and line, for messages
    text: str = ""
    audio: Path | Command | None = None
    raw: RawAudio | None = None  # if the corpus itself describes headerless audio
    speaker: str = ""  # by default the recording
    recording: str = ""  # by default the id
    start: float = 0.0  # seconds
    end: float | None = None  # seconds; None for the end of the recording
    channel: int | None = None  # counted from 0
    side: int | None = None  # a call's side: the channel, unless the file holds that side alone
    metadata: Mapping[str, str] = field(default_factory=dict)
    left_out: str = ""  # why this is no material for training or testing


def name_segments(entries: Sequence[Entry]) -> Iterator[Entry]:
    """Name entries that have no id: after their recording, with speaker and start if it has several."""
    counts = Counter(entry.recording for entry in entries)
    for entry in entries:
        suffix = f"-{entry.speaker}" if entry.speaker not in ("", entry.recording) else ""
        suffix += f"-{round(entry.start * 1000):08d}"
        yield replace(entry, id=entry.id or entry.recording + (suffix if counts[entry.recording] > 1 else ""))


def name_files(paths: Sequence[Path], root: Path) -> dict[Path, str]:
    """Name each file by its stem or, if stems repeat, by its path below `root`."""
    distinct = set(paths)
    if len({path.stem for path in distinct}) == len(distinct):
        return {path: path.stem for path in distinct}
    return {path: str(path.relative_to(root, walk_up=True).with_suffix("")) for path in distinct}


def first_subfolder(path: Path, root: Path) -> str:
    """The folder directly below `root` that holds `path`, or nothing if `root` itself does."""
    below = path.parts[len(root.parts) : -1]
    return below[0] if below else ""
