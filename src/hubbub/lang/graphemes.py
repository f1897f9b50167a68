"""Pronunciations from spelling: letters, the user's digraphs and the user's rewrite rules."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from functools import cache

from hubbub.lang.settings import RULE, LexiconSettings
from hubbub.lang.stress import find_vowels
from hubbub.text.normalise import GERESH, normalise
from hubbub.text.settings import TextSettings
from hubbub.text.unspaced import HAN

ACCENTS = "\u0300-\u036f\u1ab0-\u1aff\u1dc0-\u1dff"  # Not Indic vowel signs, which are sounds of their own.
HANGUL = re.compile("[\uac00-\ud7a3]+")
HAN_CHARACTER = re.compile(f"[{HAN}]")
PINYIN = re.compile(r"([zcs]h|[^aeiouüê](?=[aeiouü]))?(.+)")
TONES = dict(zip("˩˨˧˦˥꜖꜕꜔꜓꜒⁰¹²³⁴⁵⁶⁷⁸⁹", "12345123450123456789", strict=True))  # As Chao's numbers.


def spell(words: Iterable[str], settings: LexiconSettings, text: TextSettings) -> dict[str, tuple[str, ...]]:
    """Each word's phones, from left to right: the first rule that fits, the longest digraph, or a letter."""
    accent = f"[{ACCENTS}{GERESH if text.version > 1 else ''}]"
    patterns = []
    outputs = []
    for rule in filter(None, map(RULE.fullmatch, settings.rules)):
        before = _context(rule["before"] or "", text).replace("#", "^")
        after = _context(rule["after"] or "", text).replace("#", "$")
        letters = re.escape(_as_in_words(rule["letters"], text))
        patterns.append(f"(?<={before}){letters}(?!{accent})(?={after})")
        outputs.append(tuple(unicodedata.normalize("NFC", rule["phones"]).split()))
    for digraph in sorted((_as_in_words(d.strip(), text) for d in settings.digraphs), key=len, reverse=True):
        patterns.append(f"{re.escape(digraph)}(?!{accent})")
        outputs.append((digraph,))
    tone = [f"[{''.join(TONES)}]+"] if text.version > 1 else []
    scanner = re.compile("|".join(f"({pattern})" for pattern in (*patterns, *tone, f".{accent}*")))

    def phones_of(word: str) -> tuple[str, ...]:
        phones: list[str] = []
        for match in scanner.finditer(_split_syllables(word)):
            if match.lastindex and match.lastindex <= len(outputs):
                phones += outputs[match.lastindex - 1]
            elif tone and match[0][0] in TONES and phones:
                phones[_tone_bearer(phones, settings.vowels)] += "".join(map(TONES.__getitem__, match[0]))
            else:
                phones += _letter(match[0], text)
        return tuple(phones)

    return {word: phones_of(word) for word in words}


def _letter(letter: str, text: TextSettings) -> tuple[str, ...]:
    category = unicodedata.category(letter[0])
    if text.version > 1 and HAN_CHARACTER.fullmatch(letter):
        return _pinyin(letter)
    is_declared = text.version > 1 and (letter[0] in text.letters or category == "Sk")
    return (letter,) if category[0] in "LMN" or is_declared else ()


@cache
def _pinyin(character: str) -> tuple[str, ...]:
    """Its initial, and its final with the tone. There are far too many characters for each to be a phone."""
    from pypinyin import Style, lazy_pinyin

    [syllable] = lazy_pinyin(
        character, Style.TONE3, neutral_tone_with_five=True, v_to_u=True, errors=lambda _: character
    )
    parts = PINYIN.fullmatch(syllable)
    return tuple(filter(None, parts.groups())) if parts and syllable[0] != character else (character,)


def _tone_bearer(phones: Sequence[str], given_vowels: Collection[str]) -> int:
    """The position of the last vowel of this syllable or, in one like `m̩˥`, of its last phone.

    A phone with a trailing digit shares a root of the decision tree with the same phone in other tones.
    """
    vowels = find_vowels(phones, given_vowels)
    for position in reversed(range(len(phones))):
        if phones[position] in vowels:
            return position
        if phones[position][-1].isdigit():  # It has a tone, and so belongs to the syllable before.
            break
    return len(phones) - 1


def _split_syllables(word: str) -> str:
    """Korean syllable blocks as their letters."""
    return HANGUL.sub(lambda block: unicodedata.normalize("NFD", block[0]), word)


def _as_in_words(letters: str, text: TextSettings) -> str:
    """`letters` as normalisation leaves them inside a word, where an apostrophe or a hyphen may survive."""
    words = normalise(f"0{letters}0", text, whole_words=True)
    return _split_syllables(words[0][1:-1] if len(words) == 1 and len(words[0]) > 2 else letters)


def _context(side: str, text: TextSettings) -> str:
    """A pattern for letters and classes such as `[ei]`, with `#` left in place for the word's edge."""
    pattern = ""
    for edge, letter_class, letters in re.findall(r"(#)|\[(.+?)\]|([^#[]+)", "".join(side.split())):
        pattern += edge or (
            f"[{re.escape(_as_in_words(letter_class, text))}]"
            if letter_class
            else re.escape(_as_in_words(letters, text))
        )
    return pattern
