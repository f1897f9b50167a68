"""The entries of `wav.scp`."""

import re
import shlex
from pathlib import Path

import soundfile

from hubbub.corpus.utterance import Audio
from hubbub.errors import InputError


def wav_entry(audio: Audio, channel: int | None, speed: float, rate: int) -> str:
    """The file if Kaldi can read it as it is, or else a pipe. Without a `channel`, all are averaged."""
    path = printable(audio.path.absolute())
    if (audio.channels, audio.rate, speed) == (1, rate, 1) and re.fullmatch(r"[\w/.+-]+\.wav", path):
        header = soundfile.info(path)
        if (header.format, header.subtype) == ("WAV", "PCM_16"):
            return path
    channels = range(audio.channels) if channel is None else [channel]
    mix = "+".join(f"c{n}" for n in channels)
    filters = f"pan=mono|c0<{mix},aresample={round(rate / speed)},asetrate={rate}"
    command = ["ffmpeg", "-nostdin", "-v", "error", "-i", path, "-af", filters]
    return f"{shlex.join(command)} -c:a pcm_s16le -bitexact -f wav - |"


def printable(path: Path) -> str:
    if re.search(r"[\x00-\x1f]", str(path)):
        raise InputError(f"{str(path)!r}: Kaldi's tables cannot hold a path with a tab or a line break.")
    return str(path)
