"""From any audio file to one that libsndfile reads whole, or to the reason why there is none."""

import os
import re
from contextlib import ExitStack, suppress
from pathlib import Path

import soundfile

from hubbub.corpus.containers import ends_with_whole_page, states_mp3_length, stream_starts
from hubbub.corpus.convert import BadAudioError, Converter
from hubbub.corpus.reading import CONTAINERS, HEADERLESS
from hubbub.corpus.settings import MAX_RATE, MIN_RATE, RawAudio
from hubbub.corpus.utterance import Audio

_HEADERS = (b"RIFF", b"RF64", b"fLaC", b"OggS", b"NIST", b"FORM", b".snd", b"ID3")
_COMPRESSED = (".mp3", ".mp2", ".aac", ".ac3", ".amr", ".wv", ".shn", *CONTAINERS)
_SHORT_DATA = re.compile(r"(?:data|SSND) : (\d+) \(should be (\d+)\)")  # in libsndfile's log
_NO_DATA = b"data\0\0\0\0"  # a WAV that states a length of 0
_UNKNOWN_SIZE = 0x7FFF0000  # bytes; a program that writes to a pipe declares about 2 or 4 GB
_SPHERE_COUNT = re.compile(rb"sample_count -i (\d+)")
_NO_LENGTH = 1 << 62  # frames; libsndfile gives more where a file does not state its length
_UNSUPPORTED = 4  # libsndfile's code for a coding that it cannot handle; FFmpeg then gets the file
_SHORT_MP3 = 60  # seconds; a longer file is cut into segments, and seeking in MP3 is not exact


class _NoSamplesError(BadAudioError):
    """A program that writes to a pipe may state a length of 0, so FFmpeg can still find some."""


def open_audio(path: Path, raw: RawAudio | None, converter: Converter) -> tuple[Audio, soundfile.SoundFile]:
    """Describe and open a file, converting it first if need be. Raises `BadAudioError`."""
    head = _head(path)
    suffix = path.suffix.lower()
    headed = head.startswith(_HEADERS) or suffix in _COMPRESSED
    if raw and not headed:
        return _open(converter.add_header(path, raw), b"")
    if suffix in HEADERLESS and not headed:
        raise BadAudioError("no header: state the rate and coding under the `raw` key")
    if suffix not in CONTAINERS and len(starts := stream_starts(path, head)) > 1:
        return _open(converter.concatenate(path, starts), b"")
    mp3 = suffix in (".mp3", ".mp2") or head.startswith(b"ID3")
    # Soundfile reads no header in a .raw file.
    if suffix != ".raw" and suffix not in CONTAINERS and (not mp3 or states_mp3_length(path, head)):
        with suppress(soundfile.LibsndfileError, _NoSamplesError):
            audio, file = _open(path, head)
            if not mp3 or audio.duration <= _SHORT_MP3:
                return audio, file
            file.close()
    return _open(converter.decode(path, lenient=mp3 or _NO_DATA in head), head)


def _head(path: Path) -> bytes:
    try:
        if not path.is_file():
            raise BadAudioError("missing audio")
        with path.open("rb", buffering=0) as file:
            head = file.read(2048)
    except OSError as error:
        raise BadAudioError(f"unreadable: {error.strerror}") from None
    if not head:
        raise BadAudioError("empty audio")
    return head


def _open(path: Path, head: bytes) -> tuple[Audio, soundfile.SoundFile]:
    with ExitStack() as on_failure:
        file = on_failure.enter_context(soundfile.SoundFile(os.fsencode(path)))
        if not file.seekable():
            raise soundfile.LibsndfileError(_UNSUPPORTED)
        if file.frames == 0:
            raise _NoSamplesError("empty audio")
        if not MIN_RATE <= file.samplerate <= MAX_RATE:
            raise BadAudioError(f"sample rate outside {MIN_RATE} to {MAX_RATE} Hz: {file.samplerate}")
        if _is_truncated(path, file, head):
            raise BadAudioError("truncated audio")
        on_failure.pop_all()
    return Audio(path, file.samplerate, file.frames, file.channels), file


def _is_truncated(path: Path, file: soundfile.SoundFile, head: bytes) -> bool:
    """libsndfile opens most truncated files without complaint."""
    if head.startswith(b"NIST") and (count := _SPHERE_COUNT.search(head)):
        # Some corpora count the samples of all channels together.
        return int(file.frames) < int(count[1]) != int(file.frames * file.channels)
    if file.format == "OGG":
        unclosed = "lacks an end-of-stream" in file.extra_info or int(file.frames) >= _NO_LENGTH
        if unclosed and ends_with_whole_page(path):
            raise soundfile.LibsndfileError(_UNSUPPORTED)
        return unclosed
    if file.format in ("FLAC", "MP3"):
        if file.frames >= _NO_LENGTH:
            raise soundfile.LibsndfileError(_UNSUPPORTED)
        try:
            file.seek(file.frames - 1)
            return len(file.read(1)) == 0
        except soundfile.LibsndfileError:
            return True
    sizes = _SHORT_DATA.search(file.extra_info)
    return sizes is not None and int(sizes[2]) + 64 < int(sizes[1]) < _UNKNOWN_SIZE
