"""Find the times of the words and phones of transcripts. Prints a line for each word.

With a folder as --output, writes a TextGrid for each recording, phones.tsv, doubtful.tsv and guessed.txt.
"""

import sys
from collections.abc import Sequence

from hubbub.cli.applying import add_transcripts, find_transcribed, load_model, parser_for

_SHOWN = 10


def main(argv: Sequence[str]) -> int:
    parser = parser_for("align", __doc__, "files, a corpus's folder, or a config")
    add_transcripts(parser, "--text", "--transcript")
    args = parser.parse_intermixed_args(argv)

    from hubbub.cli.delivery import Delivery
    from hubbub.formats.alignment_tables import FILES, AlignmentTables
    from hubbub.formats.text import as_rows

    model, recordings, tables = load_model(args), find_transcribed(args), AlignmentTables()
    deliver = Delivery(args, recordings, as_rows, FILES)
    status = deliver(map(tables.add, model.align_all(recordings)), recordings.settings.max_rejected)
    if deliver.folder:
        tables.write(deliver.folder)
        print(f"Aligned {tables.summary}. The results are in {deliver.folder}.", file=sys.stderr)
    else:
        doubts = [(each, doubt) for each, doubt in tables.doubts if not each.failure]
        for each, doubt in doubts[:_SHOWN]:
            print(
                f"{each.path}, {doubt.start:.2f} to {doubt.end:.2f} s: {doubt.label[:200]}", file=sys.stderr
            )
        if len(doubts) > _SHOWN:
            print(f"There are {len(doubts):,} such doubts. --output FOLDER lists them all.", file=sys.stderr)
    return status
