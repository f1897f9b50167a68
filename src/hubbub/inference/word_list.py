"""A user's list of names and terms to recognise, some of them with their phones."""

import os
import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from hubbub.errors import InputError
from hubbub.inference.recordings import Location
from hubbub.lang.dictionary import COMMENT, LATE_COMMENT, QUOTED_CELL, VARIANT
from hubbub.lang.keywords import MOST_PHONES
from hubbub.lang.lexicon import Lexicon, Pronunciation
from hubbub.lang.words import spoken
from hubbub.text.files import read_lines
from hubbub.text.normalise import normalise
from hubbub.text.settings import TextSettings

MOST_TERMS = 10_000
MOST_WORDS = 10
"""In one term."""
_LISTING = re.compile(r"[,;]\s*[^\s\d,;]")

type Term = tuple[str, ...]
"""A word or a phrase, normalised."""


@dataclass(frozen=True)
class WordList:
    terms: dict[Term, str]
    """With the file and line that first names each."""
    given: Lexicon


def read_word_list(
    source: Location | Iterable[str], encoding: str, text: TextSettings, is_phone: Callable[[str], bool]
) -> WordList:
    """`source` is a file, or its lines. Each is a word, a phrase, or a word and its phones."""
    if isinstance(source, str | os.PathLike):
        name, lines = str(source), read_lines(Path(source), encoding)
    else:
        name, lines = "words", ((n, line.strip()) for n, line in enumerate(source, 1) if line.strip())
    terms: dict[Term, str] = {}
    given = []
    for number, line in lines:
        origin = f"{name}:{number}"
        if COMMENT.match(line):
            continue
        try:
            written, phones = _split(LATE_COMMENT.split(line, maxsplit=1)[0], is_phone)
            if _LISTING.search(written):
                raise ValueError(
                    "has a comma or a semicolon. Put each term on a line, and a tab before any phones."
                )
            term = tuple(spoken(normalise(VARIANT.sub("", written), text, whole_words=bool(phones))))
            _check(term, phones, is_phone)
        except ValueError as error:
            raise InputError(f"{origin}: {line[:80]!r} {error}") from None
        terms.setdefault(term, origin)
        if phones:
            given.append(Lexicon({term[0]: (Pronunciation(phones),)}))
        if len(terms) > MOST_TERMS or len(given) > 2 * MOST_TERMS:
            raise InputError(
                f"{origin}: a list is limited to {MOST_TERMS:,} terms. Train with `lm.texts` instead."
            )
    if not terms:
        raise InputError(f"{name} holds no words.")
    return WordList(terms, Lexicon.pooled([Lexicon({}), *given]))


def _split(line: str, is_phone: Callable[[str], bool]) -> tuple[str, tuple[str, ...]]:
    """Phones follow a tab, or stand between slashes. After a space, most fields must be phones to count."""
    line = QUOTED_CELL.sub(lambda cell: cell[1], unicodedata.normalize("NFC", line)).strip()
    if "\t" in line:
        written, _, phones = line.partition("\t")
        return written.strip(), tuple(phones.strip().strip("/").split())
    if line.endswith("/") and " /" in line:
        written, _, phones = line.partition(" /")
        return written.strip(), tuple(phones.strip("/").split())
    written, *fields = line.split() or [""]
    if sum(map(is_phone, fields)) > max(len(fields) / 2, 1):
        return written, tuple(fields)
    return line, ()


def _check(term: Term, phones: tuple[str, ...], is_phone: Callable[[str], bool]) -> None:
    if not term:
        raise ValueError("holds no word.")
    if len(term) > MOST_WORDS:
        raise ValueError(f"has more than {MOST_WORDS} words. Put each name or term on a line of its own.")
    if phones and len(term) > 1:
        raise ValueError(
            "gives phones for several words. Give each word its own line, with a tab before its phones."
        )
    if len(phones) > MOST_PHONES:
        raise ValueError(f"has more than {MOST_PHONES} phones.")
    if foreign := [phone for phone in phones if not is_phone(phone)]:
        raise ValueError(
            f"has the phone {foreign[0][:40]!r}, which the model lacks. Its phones.txt lists them."
        )
