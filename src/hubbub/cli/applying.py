"""The flags that `transcribe`, `align`, `spot` and `assess` share."""

import argparse
import logging
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hubbub.corpus.settings import MAX_RATE, MIN_RATE, RawAudio
from hubbub.errors import InputError
from hubbub.formats.suffixes import SUFFIXES
from hubbub.text.files import read_lines

if TYPE_CHECKING:
    from hubbub.api import Model, Recordings

_SHARING = ("file", "folder", "one")


def parser_for(
    command: str, description: str | None, audio: str, *, diarizing: bool = False, optional: bool = False
) -> argparse.ArgumentParser:
    """If `diarizing`, the command can tell a recording's speakers apart. The paths may be `optional`."""
    parser = argparse.ArgumentParser(prog=f"hubbub {command}", description=description, allow_abbrev=False)
    add = parser.add_argument
    add(
        "model",
        type=Path,
        nargs="?" if optional else None,
        metavar="MODEL",
        help="a folder from results/models/CORPUS/",
    )
    add("audio", type=Path, nargs="*" if optional else "+", metavar="AUDIO", help=audio)
    add("-f", "--format", type=str.lower, choices=SUFFIXES, help="default: text, or what --output suggests")
    add(
        "-o",
        "--output",
        metavar="PATH",
        help="a file such as out.srt, or a folder; default: print",
    )
    add("--overwrite", action="store_true", help="replace earlier results, though never an input")
    sharing = "each file has its own speaker, each folder has, or there is one; sharing helps short files"
    if diarizing:
        add(
            "--speakers",
            type=_speakers,
            metavar="{auto,N,file,folder,one}",
            help=f"auto, or their number, tells apart those within each file; otherwise {sharing}",
        )
    else:
        add("--speakers", choices=_SHARING, help=sharing)
    add("--channel", type=_count, metavar="N", help="counted from 1; default: the mean of all")
    add("--rate", type=_rate, metavar="HZ", help="the sample rate of audio without a header")
    add(
        "--coding", choices=("pcm16", "pcm16be", "alaw", "ulaw"), default="pcm16", help="of files without one"
    )
    add("-c", "--cores", type=_count, metavar="N", help="default: all")
    add("--lexicon", type=Path, metavar="FILE", help="your own pronunciations, in the model's phones")
    add("--encoding", type=_encoding, default="utf-8", help="of your text files (default: utf-8)")
    parser.set_defaults(words=None)
    return parser


def add_transcripts(parser: argparse.ArgumentParser, text: str, file: str) -> None:
    """`text` and `file` are the command's names for the flags that give all the audio the same words."""
    given = parser.add_mutually_exclusive_group()
    given.add_argument(
        text, dest="text", metavar="WORDS", help="default: the .txt, .lab, TextGrid or .eaf beside it"
    )
    given.add_argument(file, dest="file", type=Path, metavar="FILE", help="the same from a file")
    given.add_argument(
        "--tier", action="append", default=[], metavar="NAME", help="a TextGrid or ELAN tier with speech"
    )
    given.add_argument("--corpus", metavar="NAME", help="which of a config's corpora")


def load_model(args: argparse.Namespace) -> "Model":
    from hubbub.api import Model

    logging.basicConfig(format="%(message)s")
    return Model.load(
        args.model,
        lexicon=args.lexicon,
        words=args.words,
        encoding=args.encoding,
        cores=args.cores,
        progress=say,
    )


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def find_audio(args: argparse.Namespace, text: str | None = None) -> "Recordings":
    from hubbub.api import Recordings

    speakers: Any = "file" if args.speakers is None else args.speakers
    return Recordings.find(*args.audio, text=text, speakers=speakers, channel=args.channel, raw=_raw(args))


def find_transcribed(args: argparse.Namespace) -> "Recordings":
    from hubbub.api import Recordings
    from hubbub.corpus import sidecars

    if any(path.suffix.lower() in sidecars.SUFFIXES for path in args.audio):
        raise InputError("Name the audio only. Its transcript is found beside it, or has a flag: see --help.")
    if args.file:
        return find_audio(args, "\n".join(line for _, line in read_lines(args.file, args.encoding)))
    if args.text is not None:
        return find_audio(args, args.text)
    if args.corpus or args.audio[0].suffix.lower() in (".yaml", ".yml"):
        if len(args.audio) > 1:
            raise InputError("Give one config, in place of the audio.")
        return Recordings.of_config(args.audio[0], args.corpus, args.speakers)
    return Recordings.with_transcripts(
        *args.audio,
        tiers=args.tier,
        speakers=args.speakers,
        channel=args.channel,
        raw=_raw(args),
        encoding=args.encoding,
        ignoring=Path(args.output) if args.output else None,
    )


def _raw(args: argparse.Namespace) -> RawAudio | None:
    return RawAudio(rate=args.rate, coding=args.coding) if args.rate else None


def _speakers(text: str) -> str | int:
    if text in (*_SHARING, "auto"):
        return text
    if text.isdecimal():
        return int(text)
    raise argparse.ArgumentTypeError("give auto, a number, file, folder or one")


def _count(text: str) -> int:
    if text.isdecimal() and 0 < int(text) <= 1024:
        return int(text)
    raise argparse.ArgumentTypeError("give a number from 1 to 1024")


def _rate(text: str) -> int:
    if text.isdecimal() and MIN_RATE <= int(text) <= MAX_RATE:
        return int(text)
    raise argparse.ArgumentTypeError(f"give a number from {MIN_RATE} to {MAX_RATE}")


def _encoding(name: str) -> str:
    try:
        "a".encode(name)
    except LookupError:
        raise argparse.ArgumentTypeError("it is unknown; try utf-8 or cp1250") from None
    return name
