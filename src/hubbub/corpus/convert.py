"""Audio that libsndfile cannot read or seek in, converted once into the output folder."""

import errno
import hashlib
import os
import signal
import subprocess
import threading
from collections.abc import Callable
from pathlib import Path
from typing import IO

import soundfile

from hubbub.corpus.entry import Command
from hubbub.corpus.settings import RawAudio
from hubbub.digests import file_digest

# No playlist or concatenation format is here: through those, a file could make FFmpeg open others.
_DEMUXERS = "nistsphere,shn,wav,w64,aiff,au,caf,flac,mp3,aac,mov,ogg,matroska,asf,amr,wv"
_SUBTYPES = {"pcm16": "PCM_16", "pcm16be": "PCM_16", "alaw": "ALAW", "ulaw": "ULAW"}
_TIME_LIMIT = 1800  # seconds for one file


class BadAudioError(Exception):
    """Audio that cannot be used. The message is the cause that rejected.tsv gives."""


class Converter:
    """Keeps each converted file under a digest of its source, so that it is made only once."""

    def __init__(self, folder: Path, earlier: Path | None = None) -> None:
        """The conversions in the folder `earlier` serve too, and nothing there is changed."""
        self.folder = folder
        self._earlier = earlier
        self._used: set[Path] = set()

    def decode(self, path: Path) -> Path:
        """A WAV file of whatever FFmpeg can decode."""

        def make(target: Path) -> None:
            command = ["ffmpeg", "-nostdin", "-v", "error", "-xerror", "-y", "-protocol_whitelist", "file"]
            command += ["-format_whitelist", _DEMUXERS, "-i", f"file:{path}", "-map", "0:a:0"]
            _run(
                [*command, "-c:a", "pcm_s16le", "-rf64", "auto", "-f", "wav", f"file:{target}"], "unreadable"
            )

        return self._once(file_digest(path), make)

    def add_header(self, path: Path, raw: RawAudio) -> Path:
        """A WAV file of headerless audio."""

        def make(target: Path) -> None:
            endian = "BIG" if raw.coding == "pcm16be" else "LITTLE"
            layout = raw.rate, raw.channels, _SUBTYPES[raw.coding], endian, "RAW"
            with (
                soundfile.SoundFile(os.fsencode(path), "r", *layout) as source,
                target.open("wb") as file,  # Given a path, libsndfile waits for the disk on closing.
                soundfile.SoundFile(file, "w", raw.rate, raw.channels, format="RF64") as copy,
            ):
                for block in source.blocks(1 << 20, dtype="int16"):
                    copy.write(block)

        return self._once(f"{file_digest(path)} {raw}", make)

    def run(self, command: Command, inputs: list[Path]) -> Path:
        """What a command writes. It is run again only if it, or a file that it names, has changed."""

        def make(target: Path) -> None:
            with target.open("wb") as file:
                _run(["bash", "-o", "pipefail", "-c", command.line], "command failed", command.folder, file)

        return self._once(f"{command.line} {list(map(file_digest, inputs))}", make)

    def remove_unused(self) -> None:
        """Delete conversions of audio that has since changed or gone."""
        for path in set(self.folder.glob("?" * 32 + ".wav")) - self._used:
            path.unlink()

    def _once(self, source: str, make: Callable[[Path], None]) -> Path:
        target = self.folder / f"{hashlib.sha256(os.fsencode(source)).hexdigest()[:32]}.wav"
        if self._earlier and (self._earlier / target.name).exists():
            return self._earlier / target.name
        self._used.add(target)
        if not target.exists():
            self.folder.mkdir(parents=True, exist_ok=True)
            unfinished = target.with_suffix(f".{threading.get_ident()}.part")  # Two files may be alike.
            try:
                make(unfinished)
                unfinished.replace(target)
            finally:
                unfinished.unlink(missing_ok=True)
        return target


def _run(
    command: list[str], failure: str, folder: Path | None = None, output: IO[bytes] | None = None
) -> None:
    try:
        done = subprocess.run(
            command,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.PIPE,
            timeout=_TIME_LIMIT,
        )
    except subprocess.TimeoutExpired:
        raise BadAudioError(f"{failure}: no result in {_TIME_LIMIT} s") from None
    if done.returncode:
        # Lack of room is no fault of the audio, and to reject it would change the results for good.
        too_large = done.returncode in (-signal.SIGXFSZ, 128 + signal.SIGXFSZ)
        for cause in (errno.EFBIG, errno.ENOSPC, errno.EDQUOT):
            if too_large or os.strerror(cause).encode() in done.stderr:
                raise OSError(cause, os.strerror(cause))
        last_line = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise BadAudioError(f"{failure}: {last_line or f'exit status {done.returncode}'}")
