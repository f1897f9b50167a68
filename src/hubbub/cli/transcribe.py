"""Recognise speech with a stored model. Prints each file's path, a tab and its words.

With --speakers auto, prints a line for each utterance: path, start, end, speaker and words.
With a folder as --output, writes a file for each recording, and review.tsv.
"""

import argparse
import os
import sys
import wave
from collections.abc import Iterator, Sequence
from dataclasses import replace
from io import BufferedReader
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, cast

from hubbub.cli.applying import find_audio, load_model, parser_for, say
from hubbub.errors import InputError

if TYPE_CHECKING:
    from hubbub.api import Transcript

_COMPRESSED = (b"fLaC", b"OggS", b"ID3\3", b"ID3\4", b"NIST", b"FORM", b".snd")
_CHUNK = 1 << 15
_SHOWN = 5


def main(argv: Sequence[str]) -> int:
    audio = "files or folders; or - for mono 16-bit PCM, raw or WAV, on standard input"
    parser = parser_for("transcribe", __doc__, audio, diarizing=True)
    parser.add_argument(
        "--words", type=Path, metavar="FILE", help="names and terms to add, one a line, with any phones"
    )
    args = parser.parse_intermixed_args(argv)
    if args.lexicon and not args.words:
        parser.error(
            "--lexicon pronounces the terms of --words. To add all of a lexicon's words, give it as --words"
        )
    if Path("-") in args.audio:
        if len(args.audio) > 1 or args.output or args.coding != "pcm16":
            parser.error("- goes with no other audio, no --output and no --coding")
        if args.format in ("textgrid", "eaf", "rttm"):
            parser.error(f"--format {args.format} needs a file, and not -")
        if args.speakers == "auto" or isinstance(args.speakers, int):
            parser.error("speakers are told apart only in a file, and not in -")
        return _transcribe_stream(args)

    from hubbub.cli.delivery import Delivery
    from hubbub.formats.text import as_text

    recordings = find_audio(args)
    deliver = Delivery(args, recordings, as_text)
    transcripts: list[Transcript] = []

    def kept(transcript: "Transcript") -> "Transcript":
        transcripts.append(replace(transcript, phones=(), events=(), background=()))
        return transcript

    status = deliver(map(kept, load_model(args).transcribe_all(recordings)))
    _list_for_review(transcripts, deliver.folder)
    return status


def _list_for_review(transcripts: Sequence["Transcript"], folder: Path | None) -> None:
    """An earlier list may be of other recordings, or hold the user's notes, so a new one gains a number."""
    from hubbub.formats.review import for_review, write_review

    items = for_review(transcripts)
    total = sum(len(transcript.utterances) for transcript in transcripts)
    summary = f"{len(items):,} of {total:,} utterances need a listener"
    if folder and total:
        paths = (folder / f"review{f'-{n}' * (n > 1)}.tsv" for n in count(1))
        path = next(free for free in paths if not os.path.lexists(free))
        write_review(items, path)
        say(f"{summary}. {path} lists them, the most doubtful first.")
    elif items and total > _SHOWN:
        say(f"{summary}, and --output FOLDER lists them. The most doubtful:")
        for item in items[:_SHOWN]:
            place = f"{item.path}, {item.start:.1f} to {item.end:.1f} s"
            say(f"  {place}, confidence {item.confidence:.2f}: {item.text[:60]}")


def _transcribe_stream(args: argparse.Namespace) -> int:
    """JSON has the partial results among the final ones. Otherwise they go to standard error."""
    from hubbub.formats.ctm import as_ctm
    from hubbub.formats.jsonl import as_json
    from hubbub.formats.srt import as_srt
    from hubbub.formats.text import as_text
    from hubbub.formats.vtt import HEADER, as_vtt

    if sys.stdin.isatty():
        raise InputError("Pipe audio in, as in: arecord -f S16_LE -r 16000 | hubbub transcribe MODEL -")
    model = load_model(args)
    chunks, rate = _piped(args.rate)
    erase = "\r\033[K" if sys.stderr.isatty() else ""
    cues = 1
    print(HEADER * (args.format == "vtt"), end="", flush=True)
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
            elif args.format == "vtt":
                text = as_vtt([result], header="")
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
