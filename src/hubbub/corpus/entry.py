"""What a format's reader says about an utterance, before its text or audio has been looked at."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from hubbub.corpus.settings import RawAudio

OPTIONAL = "\x1f"
"""In a text, it stands on both sides of words that a recogniser may leave out."""
UNKNOWN_SIDE = -1
OVERLAP = "overlapping speech"
UNASSIGNED = "in no split"


@dataclass(frozen=True, slots=True)
class Command:
    """A shell command that writes an audio file to its standard output."""

    line: str
    folder: Path

    def __str__(self) -> str:
        return self.line


@dataclass(frozen=True, slots=True)
class ArchiveMember:
    """A WAV file inside a Kaldi archive."""

    path: Path
    offset: int  # bytes

    def __str__(self) -> str:
        return f"{self.path}:{self.offset}"


@dataclass(frozen=True, slots=True)
class SeparateChannels:
    """Channels that are no one file's. Each is given by its source and its place there."""

    channels: tuple[tuple[Path | Command, int], ...]

    def __str__(self) -> str:
        return " + ".join(f"{source} (channel {channel + 1})" for source, channel in self.channels)


type AudioSource = Path | Command | ArchiveMember | SeparateChannels


@dataclass(frozen=True, slots=True, kw_only=True)
class Entry:
    """One utterance as the corpus lists it."""

    id: str
    origin: str  # file and line, for messages
    text: str = ""
    audio: AudioSource | None = None
    raw: RawAudio | None = None  # if the corpus itself describes headerless audio
    speaker: str = ""  # by default the recording
    recording: str = ""  # by default the id
    start: float = 0.0  # seconds
    end: float | None = None  # seconds; None for the end of the recording
    channel: int | None = None  # counted from 0
    side: int | None = None  # a call's side: the channel, unless the file holds that side alone
    file_and_channel: tuple[str, str] | None = None  # as an STM names them
    metadata: Mapping[str, str] = field(default_factory=dict)
    left_out: str = ""  # why this is no material for training or testing

    @property
    def command(self) -> Command | None:
        """A command that must run to get the audio."""
        audio = self.audio
        sources = [source for source, _ in audio.channels] if isinstance(audio, SeparateChannels) else [audio]
        return next((source for source in sources if isinstance(source, Command)), None)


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
