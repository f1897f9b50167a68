"""What libsndfile does not tell about a file: whether more follows its first stream, and how it ends."""

import mmap
import re
from pathlib import Path

_OGG_PAGE = b"OggS\0"
_OGG_FIRST_PAGE = _OGG_PAGE + b"\x02" + bytes(8)  # The flag for a stream's beginning, and position 0.
_OGG_HEADER = 27  # bytes, the last of which counts the lengths that follow
_LONGEST_OGG_PAGE = 65_307  # bytes
_FLAC_START = b"fLaC\0\0\0\x22"
_XING = re.compile(rb"(?:Xing|Info)\0\0\0[\x03\x07\x0b\x0f].{4}(.{4})", re.DOTALL)
_ID3V1 = 128  # bytes, at the end of an MP3


def stream_starts(path: Path, head: bytes) -> list[int]:
    """The offset of each stream in a WAV, FLAC or Ogg file. Files that were joined by `cat` hold several."""
    if head.startswith(b"RIFF"):
        return _riff_starts(path, head)
    if not head.startswith((b"fLaC", b"OggS")):
        return [0]
    marker = _FLAC_START if head.startswith(b"fLaC") else _OGG_FIRST_PAGE
    starts = [0]
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        previous = 0
        while (found := data.find(marker, previous + 1)) > 0:
            # The first pages of an Ogg video's picture and sound follow each other directly.
            if marker == _FLAC_START or data.find(_OGG_PAGE, previous + 1) < found:
                starts.append(found)
            previous = found
    return starts


def riff_size(head: bytes) -> int:
    """The bytes that a WAV file says it has."""
    return 8 + int.from_bytes(head[4:8], "little")


def _riff_starts(path: Path, head: bytes) -> list[int]:
    starts = [0]
    size = path.stat().st_size
    while (end := starts[-1] + riff_size(head)) < size:
        with path.open("rb") as file:
            file.seek(end)
            head = file.read(8)
        if not head.startswith(b"RIFF"):
            break
        starts.append(end)
    return starts


def states_mp3_length(path: Path, head: bytes) -> bool:
    """Whether an MP3 has a Xing frame that covers all of it. Without one, libsndfile guesses its length."""
    xing = _XING.search(head)
    return xing is not None and path.stat().st_size <= xing.start() + int.from_bytes(xing[1]) + _ID3V1


def ends_with_whole_page(path: Path) -> bool:
    """Whether an Ogg file stops where a page does, as a recorder's does and a broken download's does not."""
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - _LONGEST_OGG_PAGE, 0))
        tail = file.read()
    page = tail[tail.rfind(_OGG_PAGE) :]
    if len(page) < _OGG_HEADER:
        return False
    body = _OGG_HEADER + page[_OGG_HEADER - 1]
    return len(page) == body + sum(page[_OGG_HEADER:body])
