"""ARPA files, read and written as streams of n-grams."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import takewhile
from pathlib import Path

from hubbub.errors import InputError
from hubbub.lang.words import END, START, headword
from hubbub.text.files import read_lines
from hubbub.text.settings import TextSettings

ArpaEntry = tuple[tuple[str, ...], float, float]
"""An n-gram's words, log10 probability and log10 backoff weight."""

NEVER = -99.0  # ARPA's log10 of zero.
MAX_ORDER = 9
MAX_NGRAMS = 200_000_000
HEADER_BYTES = 256  # Room for the counts of MAX_ORDER orders, which are known only at the end.
_FIELD = re.compile(r"\S+", re.ASCII)  # As in Kaldi, a no-break space is part of its word.


def read_arpa(path: Path, encoding: str, rename: Mapping[str, str] | None = None) -> Iterator[ArpaEntry]:
    """The file's n-grams, shortest first; with `rename`, in its words, and only those that it can spell."""
    lines = read_lines(path, encoding, strip=False)
    _skip_preamble(path, lines)
    order = promised = 0
    for number, line in lines:
        fields = line.split() if line.isascii() else _FIELD.findall(line)
        if fields[0][0] == "\\":
            if fields == ["\\end\\"]:
                return
            order += 1
            if fields != [f"\\{order}-grams:"]:
                raise InputError(f"{path}:{number}: expected `\\{order}-grams:` or `\\end\\`.")
            if order > MAX_ORDER or promised > MAX_NGRAMS:
                raise InputError(
                    f"{path}: the limit is {MAX_NGRAMS:,} n-grams of up to {MAX_ORDER} words. Prune it."
                )
        elif not order:
            count = re.fullmatch(r"ngram\d+=(\d{1,18})", "".join(fields))
            promised += int(count[1]) if count else 0
        else:
            try:
                weight = float(fields[0])
                backoff = 0.0 if len(fields) == order + 1 else float(fields[order + 1])
                # The slack lets through a certainty that another tool rounded upwards; NaN fails both tests.
                if len(fields) > order + 2 or not (weight < 0.01 and backoff < 100):
                    raise ValueError
            except (ValueError, IndexError):
                raise InputError(
                    f"{path}:{number}: expected a log10 probability (0 or less), {order} word(s) "
                    f"and perhaps a backoff weight, but found {line[:80]!r}."
                ) from None
            words = fields[1 : order + 1]
            try:
                ngram = tuple(words if rename is None else map(rename.__getitem__, words))
            except KeyError:
                continue
            yield ngram, weight if weight > NEVER else NEVER, backoff if backoff > NEVER else NEVER
    raise InputError(f"{path}: the file stops before `\\end\\`. It may have been cut short in copying.")


def _skip_preamble(path: Path, lines: Iterator[tuple[int, str]]) -> None:
    for number, line in lines:
        if line.strip() == "\\data\\":
            return
        if (kind := line.split()[:1]) in (["iARPA"], ["qARPA"]):
            raise InputError(
                f"{path}:{number}: this is IRSTLM's {kind[0]}, whose numbers are not ARPA's. "
                "Convert it with `compile-lm --text=yes IN OUT`."
            )
    raise InputError(
        f"{path}: no `\\data\\` line, so this is no ARPA file. Convert a binary model to ARPA; "
        "to train on a text, write `lm: {text: FILE}`."
    )


def write_arpa(entries: Iterable[ArpaEntry], path: Path) -> int:
    """Write n-grams that come shortest first, and return their number.

    Kaldi refuses a backoff weight in the highest order, so an empty order follows if there is one.
    """
    counts: list[int] = []
    backs_off = 0  # The highest order with a backoff weight.
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.write("\n" * HEADER_BYTES)
        for words, weight, backoff in entries:
            while len(counts) < len(words):
                counts.append(0)
                file.write(f"\n\\{len(counts)}-grams:\n")
            counts[-1] += 1
            if backoff:
                backs_off = len(words)
                file.write(f"{weight:.7g}\t{' '.join(words)}\t{backoff:.7g}\n")
            else:
                file.write(f"{weight:.7g}\t{' '.join(words)}\n")
        if backs_off == len(counts):
            counts.append(0)
            file.write(f"\n\\{len(counts)}-grams:\n")
        file.write("\n\\end\\\n")
        header = "\\data\\\n" + "".join(f"ngram {n}={count}\n" for n, count in enumerate(counts, 1))
        file.seek(0)
        file.write(header)
    return sum(counts)


def vocabulary(path: Path) -> list[str]:
    """The words of a file that `write_arpa` wrote, sorted, without the sentence markers."""
    return sorted(set(_unigrams(path, "utf-8")) - {START, END})


def spellings(path: Path, text: TextSettings, encoding: str) -> dict[str, str]:
    """The normalised form of each word and sentence marker of a user's model. Tags have none."""
    rename = {}
    for token, count in Counter(_unigrams(path, encoding)).items():
        if count > 1:
            raise InputError(f"{path}: {token!r} is listed {count} times under `\\1-grams:`. Keep one line.")
        if word := token.lower() if token.lower() in (START, END) else headword(token, text):
            rename[token] = word
    for marker in (START, END):
        if marker not in rename.values():
            raise InputError(f"{path}: `{marker}` is not under `\\1-grams:`. Train with sentence markers.")
    return rename


def _unigrams(path: Path, encoding: str) -> list[str]:
    entries = takewhile(lambda entry: len(entry[0]) == 1, read_arpa(path, encoding))
    return [words[0] for words, _, _ in entries]
