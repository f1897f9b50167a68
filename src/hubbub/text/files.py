"""Reading the text files that users supply."""

import gzip
import re
import zlib
from collections.abc import Iterator
from pathlib import Path

from hubbub.errors import InputError

MAX_LINE = 2_000_000  # characters; an hour of speech has about 60,000
_NOT_TEXT = re.compile("[\0\udc80-\udcff]")  # `surrogateescape` puts undecodable bytes in this range


def read_lines(path: Path, encoding: str = "utf-8", *, strip: bool = True) -> Iterator[tuple[int, str]]:
    """Yield the number and text of each non-blank line of a plain or gzipped file.

    `strip=False` keeps the white space around a line, which marks empty cells in a table.
    """
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    number = 0
    try:
        with opener(path, "rt", encoding=encoding, errors="surrogateescape") as file:
            while line := file.readline(MAX_LINE + 1):
                number += 1
                if len(line) > MAX_LINE:
                    raise InputError(f"{path}:{number}: a line may hold at most {MAX_LINE:,} characters.")
                if "\0" in line or (not line.isascii() and _NOT_TEXT.search(line)):
                    raise _wrong_encoding(path, number, encoding)
                # Files that were joined with `cat` have byte-order marks past the first line.
                line = line.lstrip("\ufeff")
                if bare := line.strip():
                    yield number, bare if strip else line.rstrip("\n")
    except UnicodeError:
        raise _wrong_encoding(path, number + 1, encoding) from None
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path}: cannot be read: {getattr(error, 'strerror', None) or error}.") from None


def _wrong_encoding(path: Path, number: int, encoding: str) -> InputError:
    return InputError(
        f"{path}:{number}: this is not {encoding} text. Set the corpus's `encoding` key to the file's "
        "encoding (such as cp1250, iso-8859-2 or utf-16), or save the file as UTF-8."
    )
