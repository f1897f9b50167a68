"""Score the pronunciation of prompted speech.

Prints for each word: path, start, end, word, score, `accepted` or `rejected`, the phones that were heard,
those that were expected, and `guessed` if no lexicon has them.
"""

from collections.abc import Sequence

from hubbub.cli.applying import add_transcripts, find_transcribed, load_model, parser_for


def main(argv: Sequence[str]) -> int:
    parser = parser_for("assess", __doc__, "files, a corpus's folder, or a config")
    add_transcripts(parser, "--prompt", "--prompt-file")
    args = parser.parse_intermixed_args(argv)

    from hubbub.cli.delivery import Delivery
    from hubbub.formats.text import as_rows

    model = load_model(args)
    recordings = find_transcribed(args)
    return Delivery(args, recordings, as_rows)(model.assess_all(recordings))
