"""Recognise speech with a stored model. Prints each file's path, a tab and its words."""

import argparse
import sys
import wave
from collections.abc import Iterator, Sequence
from io import BufferedReader
from pathlib import Path
from typing import cast

from hubbub.cli.applying import find_audio, load_model, parser_for
from hubbub.errors import InputError

_COMPRESSED = (b"fLaC", b"OggS", b"ID3\3", b"ID3\4", b"NIST", b"FORM", b".snd")
_CHUNK = 1 << 15


def main(argv: Sequence[str]) -> int:
    audio = "files or folders; or - for mono 16-bit PCM, raw or WAV, on standard input"
    parser = parser_for("transcribe", __doc__, audio, words=False)
    args = parser.parse_intermixed_args(argv)
    if Path("-") in args.audio:
        if len(args.audio) > 1 or args.output or args.format == "textgrid" or args.coding != "pcm16":
            parser.error("- goes with no other audio, no --output, no --coding and no TextGrid")
        return _transcribe_stream(args)

    from hubbub.cli.delivery import Delivery
    from hubbub.formats.text import as_text

    model = load_model(args)
    recordings = find_audio(args)
    return Delivery(args, recordings, as_text)(model.transcribe_all(recordings))


def _transcribe_stream(args: argparse.Namespace) -> int:
    """JSON has the partial results among the final ones. Otherwise they go to standard error."""
    from hubbub.formats.ctm import as_ctm
    from hubbub.formats.jsonl import as_json
    from hubbub.formats.srt import as_srt
    from hubbub.formats.text import as_text

    if sys.stdin.isatty():
        raise InputError("Pipe audio in, as in: arecord -f S16_LE -r 16000 | hubbub transcribe MODEL -")
    model = load_model(args)
    chunks, rate = _piped(args.rate)
    erase = "\r\033[K" if sys.stderr.isatty() else ""
    cues = 1
    for result in model.stream(chunks, rate):
        if args.format == "json":
            print(as_json([result]), end="", flush=True)
        elif result.partial:
            line = "".join([*(f"[{span.label}] " for span in result.background[-1:]), result.text])
            print(
                f"{erase}{line[-79:]}" if erase else f"partial\t{line}\n", end="", file=sys.stderr, flush=True
            )
        elif result.words:
            print(erase, end="", file=sys.stderr, flush=True)
            if args.format == "srt":
                text = as_srt([result], cues)
                cues += text.count("\n\n")
            else:
                text = as_ctm([result], "stdin") if args.format == "ctm" else as_text([result])
            print(text, end="", flush=True)
    return 0


def _piped(rate: int | None) -> tuple[Iterator[bytes], int | None]:
    """The bytes of the samples as they come, and their rate."""
    source = cast(BufferedReader, sys.stdin.buffer)
    head = source.peek(4)[:4]
    advice = "Pipe it through: ffmpeg -i FILE -ac 1 -f wav -"
    if head in _COMPRESSED:
        raise InputError(f"Standard input holds no plain PCM. {advice}")
    if head == b"RIFF":
        try:
            # This reads up to the samples. A writer into a pipe cannot know their number, so that is ignored.
            with wave.open(source) as header:
                rate = header.getframerate()
                layout = (header.getnchannels(), header.getsampwidth())
        except (wave.Error, EOFError, RuntimeError) as error:
            raise InputError(
                f"Standard input has a WAV header that cannot be used ({error}). {advice}"
            ) from None
        if layout != (1, 2):
            raise InputError(f"Standard input must be mono and have 16 bits. {advice}")
    return iter(lambda: source.read1(_CHUNK), b""), rate
