"""Pronunciations from spelling: letters, the user's digraphs and the user's rewrite rules."""

import re
import unicodedata
from collections.abc import Iterable

from hubbub.lang.settings import RULE, LexiconSettings
from hubbub.text.normalise import normalise
from hubbub.text.settings import TextSettings

ACCENT = "[\u0300-\u036f\u1ab0-\u1aff\u1dc0-\u1dff]"  # Not Indic vowel signs, which are sounds of their own.
LETTER = f".{ACCENT}*"
HANGUL = re.compile("[\uac00-\ud7a3]+")


def spell(words: Iterable[str], settings: LexiconSettings, text: TextSettings) -> dict[str, tuple[str, ...]]:
    """Each word's phones, from left to right: the first rule that fits, the longest digraph, or a letter."""
    patterns, outputs = [], []
    for rule in filter(None, map(RULE.fullmatch, settings.rules)):
        before, after = (_context(rule[side] or "", text) for side in ("before", "after"))
        letters = re.escape(_as_in_words(rule["letters"], text))
        patterns.append(f"(?<={before.replace('#', '^')}){letters}(?!{ACCENT})(?={after.replace('#', '$')})")
        outputs.append(tuple(unicodedata.normalize("NFC", rule["phones"]).split()))
    for digraph in sorted((_as_in_words(d.strip(), text) for d in settings.digraphs), key=len, reverse=True):
        patterns.append(f"{re.escape(digraph)}(?!{ACCENT})")
        outputs.append((digraph,))
    scanner = re.compile("|".join(f"({pattern})" for pattern in (*patterns, LETTER)))

    def phones(match: re.Match[str]) -> tuple[str, ...]:
        if match.lastindex and match.lastindex <= len(outputs):
            return outputs[match.lastindex - 1]
        return (match[0],) if unicodedata.category(match[0][0])[0] in "LMN" else ()

    return {
        word: tuple(phone for match in scanner.finditer(_split_syllables(word)) for phone in phones(match))
        for word in words
    }


def _split_syllables(word: str) -> str:
    """Korean syllable blocks as their letters."""
    return HANGUL.sub(lambda block: unicodedata.normalize("NFD", block[0]), word)


def _as_in_words(letters: str, text: TextSettings) -> str:
    """`letters` as normalisation leaves them inside a word, where an apostrophe or a hyphen may survive."""
    words = normalise(f"0{letters}0", text)
    return _split_syllables(words[0][1:-1] if len(words) == 1 and len(words[0]) > 2 else letters)


def _context(side: str, text: TextSettings) -> str:
    """A pattern for letters and classes such as `[ei]`, with `#` left in place for the word's edge."""
    pattern = ""
    for edge, members, letters in re.findall(r"(#)|\[(.+?)\]|([^#[]+)", "".join(side.split())):
        pattern += edge or (
            f"[{re.escape(_as_in_words(members, text))}]"
            if members
            else re.escape(_as_in_words(letters, text))
        )
    return pattern
