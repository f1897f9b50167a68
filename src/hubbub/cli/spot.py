"""Find keywords, which need not be in the model's vocabulary. Prints path, start, end, keyword and score."""

from collections.abc import Sequence
from pathlib import Path

from hubbub.cli.applying import find_audio, load_model, parser_for


def main(argv: Sequence[str]) -> int:
    parser = parser_for("spot", __doc__, "files or folders")
    add = parser.add_argument
    add(
        "-k",
        "--keyword",
        action="append",
        default=[],
        metavar="WORDS",
        help="a word, a phrase or /PHONES/; repeatable",
    )
    add("--keywords", dest="file", type=Path, metavar="FILE", help="a file of them, one a line")
    add("--threshold", type=float, metavar="SCORE", help="higher gives fewer hits; default: as tuned on dev")
    add("--quick", action="store_true", help="do not decode: several times faster, and errs more")
    args = parser.parse_intermixed_args(argv)
    if not (args.keyword or args.file):
        parser.error("give --keyword or --keywords")

    from hubbub.cli.delivery import Delivery
    from hubbub.formats.text import as_rows
    from hubbub.lang.keywords import listed
    from hubbub.lang.settings import Keywords

    keywords = listed(Keywords(words=tuple(args.keyword), file=args.file), args.encoding)
    model = load_model(args)
    recordings = find_audio(args)
    return Delivery(args, recordings, as_rows)(
        model.spot_all(recordings, keywords, args.threshold, quick=args.quick)
    )
