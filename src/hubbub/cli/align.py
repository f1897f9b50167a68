"""Find the times of the words and phones of transcripts. Prints a line for each word.

With a folder as --output, writes a TextGrid for each recording, phones.tsv, doubtful.tsv and guessed.txt.
An ELAN file gets a copy with new tiers, in place of a TextGrid.
With --train, it first trains a model on those very recordings, or adapts MODEL to them.
"""

import argparse
import logging
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from hubbub.cli.applying import add_transcripts, find_transcribed, load_model, parser_for
from hubbub.errors import InputError

if TYPE_CHECKING:
    from hubbub.api import Recordings, Transcript

_SHOWN = 10
_MODEL = "model"


def main(argv: Sequence[str]) -> int:
    args = _parse(argv)

    from hubbub.cli.delivery import Delivery
    from hubbub.formats.alignment_tables import FILES, AlignmentTables
    from hubbub.formats.text import as_rows

    model = None if args.train else load_model(args)
    recordings = find_transcribed(args)
    deliver = Delivery(args, recordings, as_rows, [*FILES, _MODEL] if args.train else FILES)
    if args.train and not deliver.folder:
        raise InputError("With --train, --output must be a folder.")
    tables = AlignmentTables()
    aligned = model.align_all(recordings) if model else _train_and_align(args, recordings)
    status = deliver(map(tables.add, aligned), recordings.settings.max_rejected)
    if deliver.folder:
        tables.write(deliver.folder)
        print(f"Aligned {tables.summary}. The results are in {deliver.folder}.", file=sys.stderr)
        return status
    diagnostics = [(each, diagnostic) for each, diagnostic in tables.diagnostics if not each.failure]
    for each, diagnostic in diagnostics[:_SHOWN]:
        print(
            f"{each.path}, {diagnostic.start:.2f} to {diagnostic.end:.2f} s: {diagnostic.label[:200]}",
            file=sys.stderr,
        )
    if len(diagnostics) > _SHOWN:
        print(f"There are {len(diagnostics):,} such doubts. --output FOLDER lists them all.", file=sys.stderr)
    return status


def _parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = parser_for("align", __doc__, "files, a corpus's folder, or a config", optional=True)
    add_transcripts(parser, "--text", "--transcript")
    parser.add_argument("--train", type=Path, metavar="FOLDER", help="or a config; in place of AUDIO")
    parser.add_argument(
        "--language", help="with --train: pronounce by eSpeak, as with `cs`; default: by spelling"
    )
    args = parser.parse_intermixed_args(argv)
    if not args.train:
        if not args.audio or args.language:
            parser.error("give MODEL and AUDIO, or --train FOLDER; --language needs --train")
    elif args.audio or not args.output:
        parser.error("--train FOLDER takes the place of AUDIO, and needs --output")
    elif args.model and args.language:
        parser.error("a MODEL has its own way to pronounce words, so --language cannot go with it")
    else:
        args.audio = [args.train]
    return args


def _train_and_align(args: argparse.Namespace, recordings: "Recordings") -> Iterator["Transcript"]:
    from hubbub.api import Model, Span
    from hubbub.export.aligner import train_aligner
    from hubbub.inference.stored import StoredModel
    from hubbub.lang.settings import LexiconSettings
    from hubbub.workers import Workers

    logging.basicConfig(format="%(message)s", level=logging.INFO)
    folder = Path(args.output, _MODEL)
    lexicon = recordings.lexicon or LexiconSettings()
    if args.language:
        lexicon = LexiconSettings(lexicon="espeak", language=args.language, pronunciations=args.lexicon)
    elif args.lexicon:
        lexicon = LexiconSettings(lexicon=args.lexicon)
    start = StoredModel(args.model) if args.model else None
    with tempfile.TemporaryDirectory(prefix="hubbub-") as conversions:
        report = train_aligner(recordings, folder, lexicon, start, Path(conversions), Workers.of(args.cores))
        converted = replace(recordings, conversions=Path(conversions), lexicon=None)
        for found in Model.load(folder, cores=args.cores).align_all(converted):
            cause = report.left_out.get(found.utterance)
            left_out = (Span(cause, found.start, found.end),) if cause else ()
            guessed = {
                word.label: report.guessed[word.label] for word in found.words if word.label in report.guessed
            }
            yield replace(found, doubts=left_out + found.doubts, guessed={**found.guessed, **guessed})
