"""Users' lexicon files, in the styles of CMUdict, Sphinx, Kaldi, HTK and Montreal Forced Aligner."""

import re
import sys
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from hubbub.corpus.htk import unescape
from hubbub.errors import InputError
from hubbub.lang.lexicon import Lexicon, Pronunciation, check_phone_count
from hubbub.lang.words import headword, is_word
from hubbub.text.files import read_lines
from hubbub.text.settings import TextSettings

MAX_ENTRIES = 1_500_000
MAX_FAULTS_SHOWN = 10
SAMPLE = 1000  # Lines from which the layout is judged.
COMMENT = re.compile(r"#(?!\d+(\s|$))|;;|//")  # `#1` is a word.
LATE_COMMENT = re.compile(r"\s(#|;;|//)")
VARIANT = re.compile(r"(?<=.)\(\d+\)$")
HEADER = re.compile(r"(words?|orthography|spelling)\s+(prob\w*\s+)?(pron\w*|phon\w+|transcription|ipa)", re.I)
QUOTED_CELL = re.compile(r'(?<![^\t])"((?:[^"\t]|"")+)"(?![^\t])')
OUTPUT_SYMBOL = re.compile(r"^(\S+)\s+\[[^\s\]]*\](?=\s+\S)")  # HTK's, as in `GO [GO] g uw sp`.
OCTAL = re.compile(r"\\[23][0-7]{2}")
PAUSES = ("sp", "sil")
WORDY = re.compile(r"[A-Za-z][a-z]{3,}")  # Too long for a phone.
# What may stand in a probability's place, and is none.
_NO_NUMBER = re.compile(r"[-+]?(NaN|nan|NAN|inf|Inf|Infinity)|#?N/A|[０-９]*[．，][０-９]+")
# A bare digit may be a phone, as in SAMPA, so only these forms are numbers wherever they stand.
DECIMAL = re.compile(r"[-+]?(\d*[.,]\d+|\d+\.|\d+([.,]\d*)?[eE][-+]\d+)")


@dataclass(frozen=True, slots=True)
class _Line:
    number: int
    token: str
    fields: tuple[str, ...]
    has_output_symbol: bool


@dataclass(frozen=True, slots=True)
class _Row:
    number: int
    cells: list[str]  # as tabs part them
    has_output_symbol: bool


def read_dictionary(path: Path, text: TextSettings, encoding: str) -> Lexicon:
    """The file's entries under normalised words; those that become the same word are its variants."""
    lines = _without_pauses(list(_lines(path, encoding)))
    weighted = _is_weighted(lines)
    found: dict[str, dict[tuple[str, ...], float]] = {}
    faults = []
    for line in lines:
        probability, phones = _split(line.fields, weighted)
        if not phones:
            faults.append(f"{path}:{line.number}: {line.token[:80]!r} has no phones after it.")
        elif not 0 < probability <= 1 or (len(phones) > 1 and _NO_NUMBER.fullmatch(phones[0])):
            faults.append(f"{path}:{line.number}: a probability must be above 0 and at most 1.")
        elif word := headword(line.token, text):
            variants = found.setdefault(word, {})
            variants[phones] = max(probability, variants.get(phones, 0.0))
    if faults:
        more = [f"{path}: {len(faults)} such lines in all."] if len(faults) > MAX_FAULTS_SHOWN else []
        advice = "A lexicon line holds a word and then its phones, all parted by spaces or tabs."
        raise InputError("\n".join([*faults[:MAX_FAULTS_SHOWN], *more, advice]))
    lexicon = Lexicon({word: _scaled(variants) for word, variants in found.items()})
    check_phone_count(lexicon.phones, str(path), "Put a space between the phones of a word.")
    return lexicon


def _lines(path: Path, encoding: str) -> Iterator[_Line]:
    """The lines that give a single word, less their comments and variant numbers."""
    rows = list(islice(_rows(path, encoding), MAX_ENTRIES + 1))
    if len(rows) > MAX_ENTRIES:
        raise InputError(f"{path}: a lexicon is limited to {MAX_ENTRIES:,} lines.")
    _refuse_other_tables(path, rows)
    tabbed = _most([len(row.cells) > 1 and len(row.cells[0].split()) == 1 for row in rows])
    for row in rows:
        # In a table, `new york<TAB>n u j ɔ k` is a phrase, which no single token can match.
        if tabbed and len(row.cells) > 1 and len(row.cells[0].split()) > 1:
            continue
        token, *fields = " ".join(row.cells).split()
        if OCTAL.search(token):
            try:
                token = unescape(token, encoding)
            except UnicodeError:
                raise InputError(
                    f"{path}:{row.number}: its octal escapes are not {encoding}. Set the `encoding` key."
                ) from None
        if is_word(token := VARIANT.sub("", token)):
            yield _Line(row.number, token, tuple(map(sys.intern, fields)), row.has_output_symbol)


def _without_pauses(lines: list[_Line]) -> list[_Line]:
    """HTK's dictionaries end each word with a pause, which hubbub allows after any word unasked."""
    paused = [bool(line.fields) and line.fields[-1] in PAUSES for line in lines]
    if not (_most(paused) or any(line.has_output_symbol for line in lines)):
        return lines
    return [
        replace(line, fields=line.fields[:-1]) if has_pause else line
        for line, has_pause in zip(lines, paused, strict=True)
        if not has_pause or not all(map(DECIMAL.fullmatch, line.fields[:-1]))  # `SENT-END [] sil` is no word.
    ]


def _rows(path: Path, encoding: str) -> Iterator[_Row]:
    """Each line that is no comment or header."""
    for number, line in read_lines(path, encoding):
        if COMMENT.match(line):
            continue
        line = LATE_COMMENT.split(unicodedata.normalize("NFC", line), maxsplit=1)[0]
        if '"' in line:
            line = QUOTED_CELL.sub(lambda cell: cell[1].replace('""', '"'), line)
        if line.strip() and not HEADER.fullmatch(line):
            line, symbols = OUTPUT_SYMBOL.subn(r"\1", line) if "[" in line else (line, 0)
            yield _Row(number, [cell for cell in line.split("\t") if cell.strip()], symbols > 0)


def _refuse_other_tables(path: Path, rows: list[_Row]) -> None:
    """Stop at a spreadsheet export whose separators, notes or title would pass for words and phones."""
    sample = [row.cells for row in rows[:SAMPLE]]
    texts = [[cell for cell in cells[1:] if not _is_number(cell.strip())] for cells in sample]
    wordy = [any(map(WORDY.fullmatch, " ".join(cells).split()[1:])) for cells in sample]
    if _most([bool(re.match(r"[^\s,;]+[,;]\S", cells[0])) for cells in sample]):
        cause = "commas or semicolons part its columns. Save it with tabs."
    elif _most([len(cells) > 1 and any(" " in cell.strip() for cell in cells) for cells in texts]):
        cause = "it has columns besides word, probability and phones. Remove them."
    elif len(wordy) > 3 and wordy[0] and not any(wordy[3:]):
        cause = "this line looks like a title. Remove it, or put `#` before it."
    else:
        return
    raise InputError(f"{path}:{rows[0].number}: the lexicon cannot be read, as {cause}")


def _most(votes: list[bool]) -> bool:
    return sum(votes) > len(votes) / 2


def _is_number(field: str) -> bool:
    return field.isdecimal() or DECIMAL.fullmatch(field) is not None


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
    numbers = 1 + has_silence * sum(map(_is_number, silence))
    return float(fields[0].replace(",", ".")), fields[numbers:]


def _scaled(variants: dict[tuple[str, ...], float]) -> tuple[Pronunciation, ...]:
    best = max(variants.values())
    return tuple(
        Pronunciation(phones, probability / best) for phones, probability in sorted(variants.items())
    )
