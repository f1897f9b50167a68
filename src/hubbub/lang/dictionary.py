"""Users' lexicon files, in the styles of CMUdict, Sphinx, Kaldi and Montreal Forced Aligner."""

import re
import sys
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from hubbub.errors import InputError
from hubbub.lang.lexicon import Lexicon, Pronunciation, check_phone_count
from hubbub.lang.words import headword, is_word
from hubbub.text.files import read_lines
from hubbub.text.settings import TextSettings

MAX_ENTRIES = 2_000_000
MAX_FAULTS_SHOWN = 10
COMMENT = re.compile(r"#(?!\d+(\s|$))|;;|//")  # `#1` is a word.
LATE_COMMENT = re.compile(r"\s(#|;;|//)")
VARIANT = re.compile(r"(?<=.)\(\d+\)$")
HEADER = re.compile(r"(words?|orthography|spelling)\s+(prob\w*\s+)?(pron\w*|phon\w+|transcription|ipa)", re.I)
# A bare digit may be a phone, as in SAMPA, so only these forms are numbers wherever they stand.
DECIMAL = re.compile(r"[-+]?(\d*[.,]\d+|\d+\.|\d+([.,]\d*)?[eE][-+]\d+)")


@dataclass(frozen=True, slots=True)
class _Line:
    number: int
    token: str
    fields: tuple[str, ...]


def read_dictionary(path: Path, text: TextSettings, encoding: str) -> Lexicon:
    """The file's entries under normalised words; those that become the same word are its variants."""
    lines = list(_lines(path, encoding))
    weighted = _is_weighted(lines)
    found: dict[str, dict[tuple[str, ...], float]] = {}
    faults = []
    for line in lines:
        probability, phones = _split(line.fields, weighted)
        if not phones:
            faults.append(f"{path}:{line.number}: {line.token[:80]!r} has no phones after it.")
        elif not 0 < probability <= 1:
            faults.append(f"{path}:{line.number}: a probability must be above 0 and at most 1.")
        elif word := headword(line.token, text):
            ways = found.setdefault(word, {})
            ways[phones] = max(probability, ways.get(phones, 0.0))
    if faults:
        more = [f"{path}: {len(faults)} such lines in all."] if len(faults) > MAX_FAULTS_SHOWN else []
        advice = "A lexicon line holds a word and then its phones, all parted by spaces or tabs."
        raise InputError("\n".join([*faults[:MAX_FAULTS_SHOWN], *more, advice]))
    lexicon = Lexicon({word: _scaled(ways) for word, ways in found.items()})
    check_phone_count(lexicon.phones, str(path), "Put a space between the phones of a word.")
    return lexicon


def _lines(path: Path, encoding: str) -> Iterator[_Line]:
    """The lines that give a single word, less their comments and variant numbers."""
    for count, (number, line) in enumerate(read_lines(path, encoding)):
        if count == MAX_ENTRIES:
            raise InputError(f"{path}: a lexicon is limited to {MAX_ENTRIES:,} lines.")
        line = unicodedata.normalize("NFC", line).strip()
        if COMMENT.match(line) or (count == 0 and HEADER.fullmatch(line)):
            continue
        line = LATE_COMMENT.split(line, maxsplit=1)[0].rstrip()
        token, *fields = line.split()
        if _is_phrase(line):
            continue
        if is_word(token := VARIANT.sub("", token)):
            yield _Line(number, token, tuple(map(sys.intern, fields)))


def _is_phrase(line: str) -> bool:
    """Whether this is a line like `new york<TAB>n u j ɔ k`, which no single token can match."""
    columns = [column.split() for column in line.split("\t")]
    if len(columns) < 2 or len(columns[0]) < 2:
        return False
    second = columns[0][1]
    return len(columns[-1]) > 1 and not (second.isdigit() or DECIMAL.fullmatch(second))


def _is_weighted(lines: list[_Line]) -> bool:
    """Whether a bare number after a word is a probability in this file, rather than a phone."""
    firsts = {line.fields[0] for line in lines if line.fields}
    if all(field in ("0", "1") or DECIMAL.fullmatch(field) for field in firsts):
        return True
    has_digit_phones = any(line.fields[-1].isdigit() for line in lines if line.fields)
    return not has_digit_phones and any(map(DECIMAL.fullmatch, firsts))


def _split(fields: tuple[str, ...], weighted: bool) -> tuple[float, tuple[str, ...]]:
    """The probability and the phones. MFA's three further numbers, about silence, are passed over."""
    if not fields or not ((weighted and fields[0].isdecimal()) or DECIMAL.fullmatch(fields[0])):
        return 1.0, fields
    silence = fields[1:4]
    has_silence = any(map(DECIMAL.fullmatch, silence))
    numbers = 1 + has_silence * sum(bool(field.isdecimal() or DECIMAL.fullmatch(field)) for field in silence)
    return float(fields[0].replace(",", ".")), fields[numbers:]


def _scaled(ways: dict[tuple[str, ...], float]) -> tuple[Pronunciation, ...]:
    best = max(ways.values())
    return tuple(Pronunciation(phones, probability / best) for phones, probability in sorted(ways.items()))
