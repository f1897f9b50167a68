"""Audio that libsndfile cannot read or seek in, converted once into the output folder."""

import errno
import hashlib
import os
import re
import signal
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from itertools import batched, pairwise
from pathlib import Path
from typing import IO

import numpy as np
import soundfile

from hubbub.corpus.containers import riff_size
from hubbub.corpus.entry import ArchiveMember, Command
from hubbub.corpus.reading import CONTAINERS
from hubbub.corpus.settings import RawAudio
from hubbub.corpus.utterance import Audio
from hubbub.digests import file_digest
from hubbub.workers import Workers

_FFMPEG = ("ffmpeg", "-nostdin", "-v", "error", "-y", "-filter_threads", "1")
# No playlist or concatenation format is here: through those, a file could make FFmpeg open others.
_DEMUXERS = (
    "nistsphere,shn,wav,w64,aiff,au,caf,flac,mp3,aac,ac3,mov,ogg,matroska,asf,amr,wv,avi,mpeg,mpegts,flv"
)
_LOG_PREFIX = re.compile(r"\[[^\]]* @ 0x\w+\] ")
_SUBTYPES = {"pcm16": "PCM_16", "pcm16be": "PCM_16", "alaw": "ALAW", "ulaw": "ULAW"}
_TIME_LIMIT = 1800  # seconds for one file
_BLOCK = 1 << 20  # frames
_CLIP_BYTES = 1_000_000  # FFmpeg takes longer to start than to decode a smaller file.
_CLIPS_PER_CALL = 40
_VERSION = 2  # of the conversions; those of another are made again


class BadAudioError(Exception):
    """Audio that cannot be used. The message is the cause that rejected.tsv gives."""


class Converter:
    """Keeps each converted file under a digest of its source, so that it is made only once."""

    def __init__(self, folder: Path, earlier: Path | None = None) -> None:
        """The conversions in the folder `earlier` serve too, and nothing there is changed."""
        self.folder = folder
        self._earlier = earlier
        self._used: set[Path] = set()
        self._digest = cache(file_digest)

    def decode(self, path: Path, *, lenient: bool = False) -> Path:
        """A WAV file of whatever FFmpeg can decode. `lenient` passes over what is no frame, such as a tag."""
        return self._once(self._digest(path), lambda target: _decode({path: target}, lenient))

    def decode_clips(self, paths: Iterable[Path], workers: Workers) -> None:
        """Get ahead of `decode` with many files to a call. It reports on those of a call that fails."""

        def convert(batch: Sequence[Path]) -> None:
            with suppress(BadAudioError, PermissionError), ExitStack() as drafts:
                sources = {self._target(self._digest(path)): path for path in batch}
                missing = (target for target in sources if not target.exists())
                if targets := {sources[t]: drafts.enter_context(_drafting(t)) for t in missing}:
                    _decode(targets, lenient=False)

        clips = (path for path in paths if path.suffix.lower() in CONTAINERS and os.path.isfile(path))  # noqa: PTH113
        small = (path for path in clips if path.stat().st_size < _CLIP_BYTES)
        workers.each(convert, batched(small, _CLIPS_PER_CALL, strict=False))

    def concatenate(self, path: Path, starts: Sequence[int]) -> Path:
        """A WAV file of the streams that start at these offsets, which may differ in rate and channels."""

        def make(target: Path) -> None:
            command = [*_FFMPEG, "-xerror"]
            for start, end in pairwise([*starts, path.stat().st_size]):
                command += _input(f"subfile,,start,{start},end,{end},,:file:{path}")
            command += ["-filter_complex", f"concat=n={len(starts)}:v=0:a=1", *_output(target)]
            _run(command, "unreadable")

        return self._once(f"{self._digest(path)} {starts}", make)

    def add_header(self, path: Path, raw: RawAudio) -> Path:
        """A WAV file of headerless audio."""

        def make(target: Path) -> None:
            with soundfile.SoundFile(
                os.fsencode(path),
                samplerate=raw.rate,
                channels=raw.channels,
                subtype=_SUBTYPES[raw.coding],
                endian="BIG" if raw.coding == "pcm16be" else "LITTLE",
                format="RAW",
            ) as source:
                _write(target, raw.rate, raw.channels, source.blocks(_BLOCK, dtype="float32"))

        return self._once(f"{self._digest(path)} {raw}", make)

    def merge(self, channels: Sequence[tuple[Audio, int]]) -> Path:
        """A WAV file of one channel from each of several files."""
        rates = {audio.rate for audio, _ in channels}
        if len(rates) > 1:
            raise BadAudioError("its channels differ in sample rate")
        frames = max(audio.frames for audio, _ in channels)

        def block(audio: Audio, channel: int, start: int) -> np.ndarray:
            size = min(_BLOCK, frames - start)
            path = os.fsencode(audio.path)
            samples, _ = soundfile.read(path, size, start, dtype="float32", always_2d=True, fill_value=0)
            return np.asarray(samples[:, channel])

        def make(target: Path) -> None:
            blocks = (
                np.column_stack([block(audio, channel, start) for audio, channel in channels])
                for start in range(0, frames, _BLOCK)
            )
            _write(target, min(rates), len(channels), blocks)

        return self._once(str([(self._digest(audio.path), channel) for audio, channel in channels]), make)

    def extract(self, archived: ArchiveMember) -> Path:
        """A WAV file out of a Kaldi archive."""
        with archived.path.open("rb") as archive:
            archive.seek(archived.offset)
            head = archive.read(8)
            if not head.startswith(b"RIFF"):
                raise BadAudioError(f"unreadable: no WAV file starts at byte {archived.offset}")
            data = head + archive.read(riff_size(head) - len(head))
        return self._once(hashlib.sha256(data).hexdigest(), lambda target: target.write_bytes(data))

    def run(self, command: Command, inputs: list[Path]) -> Path:
        """What a command writes. It is run again only if it, or a file that it names, has changed."""

        def make(target: Path) -> None:
            # As in Kaldi, only the pipe's last program must succeed: it may have cut the others short.
            with target.open("wb") as file:
                complaint = _run(["bash", "-c", command.line], "command failed", command.folder, file)
            if not target.stat().st_size:
                raise BadAudioError(f"command failed: {complaint or 'it wrote nothing'}")

        return self._once(f"{command.line} {list(map(self._digest, inputs))}", make)

    def remove_unused(self) -> None:
        """Delete conversions of audio that has since changed or gone."""
        for path in set(self.folder.glob("?" * 32 + ".wav")) - self._used:
            path.unlink()

    def _target(self, source: str) -> Path:
        name = f"{hashlib.sha256(os.fsencode(f'{_VERSION} {source}')).hexdigest()[:32]}.wav"
        if self._earlier and (self._earlier / name).exists():
            return self._earlier / name
        return self.folder / name

    def _once(self, source: str, make: Callable[[Path], object]) -> Path:
        target = self._target(source)
        self._used.add(target)
        if not target.exists():
            with _drafting(target) as draft:
                make(draft)
        return target


@contextmanager
def _drafting(target: Path) -> Iterator[Path]:
    """Each thread has a draft of its own, as two source files may be alike."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".draft-", dir=target.parent) as folder:
        yield Path(folder, target.name)
        Path(folder, target.name).replace(target)


def _write(target: Path, rate: int, channels: int, blocks: Iterable[np.ndarray]) -> None:
    with (
        target.open("wb") as file,  # Given a path, libsndfile waits for the disk on closing.
        soundfile.SoundFile(file, "w", rate, channels, format="RF64") as copy,
    ):
        for block in blocks:
            copy.write(np.round(block * 32768).clip(-32768, 32767).astype(np.int16))


def _decode(targets: dict[Path, Path], lenient: bool) -> None:
    """Decode each source into its target, in one call."""
    inputs = []
    outputs = []
    for number, (path, target) in enumerate(targets.items()):
        outputs += ["-map", f"{number}:a:0"]
        if path.suffix.lower() in CONTAINERS:
            # Silence fills a late start or a gap. A filter that began anew would add the time so far again.
            inputs += ["-reinit_filter", "0"]
            outputs += ["-af", "aresample=async=1:first_pts=0"]
        inputs += _input(f"file:{path}")
        outputs += _output(target)
    _run([*_FFMPEG, *([] if lenient else ["-xerror"]), *inputs, *outputs], "unreadable")


def _input(url: str) -> list[str]:
    return ["-protocol_whitelist", "file,subfile", "-format_whitelist", _DEMUXERS, "-i", url]


def _output(target: Path) -> list[str]:
    return ["-c:a", "pcm_s16le", "-rf64", "auto", "-f", "wav", f"file:{target}"]


def _run(
    command: list[str], failure: str, folder: Path | None = None, output: IO[bytes] | None = None
) -> str:
    """Returns the line of its standard error that is likeliest to give a cause."""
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
    lines = done.stderr.decode(errors="replace").strip().split("\n")
    complaint = _LOG_PREFIX.sub("", lines[0]) if command[0] == "ffmpeg" else lines[-1]
    if done.returncode:
        # Lack of room is no fault of the audio, and to reject it would change the results for good.
        too_large = done.returncode in (-signal.SIGXFSZ, 128 + signal.SIGXFSZ)
        for cause in (errno.EFBIG, errno.ENOSPC, errno.EDQUOT):
            if too_large or os.strerror(cause).encode() in done.stderr:
                raise OSError(cause, os.strerror(cause))
        raise BadAudioError(f"{failure}: {complaint or f'exit status {done.returncode}'}")
    return complaint
