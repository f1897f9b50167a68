"""The one way from written text to words, and back."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from hubbub.text.settings import TextSettings
from hubbub.text.unspaced import is_unspaced, settled, split_characters

TAG = re.compile(r"(\[[^\[\]]+\]|<[^<>\s](?:[^<>]*[^<>\s])?>|\{[^{}\s]+\}|\+\+[^+\s]+\+\+)")
GERESH = "׳"
_APOSTROPHES = "’‘`´"
_HYPHENS = "‐‑"
_JOINERS = "'-_·׳״\u200c\u200d"  # part of a word only between its letters
_NUMERIC = ".,:/"  # part of a word only between digits
_SPOKEN = "%‰&@#§+=°"  # read aloud, as currency signs are
_UNSPOKEN = "՛՜՞\ufe0e\ufe0f"  # Armenian writes its intonation marks inside the word

# The rest came with version 2.
_PHONETIC = re.compile("[\u02d4-\u02d7\u02de-\u02ff\ua700-\ua721\ua789\ua78a]")  # Unicode's "symbols", as ˥
# The Arabic tatweel, the grapheme joiner and variation selectors.
_DECORATIVE = re.compile("[\u0640\u034f\u180b-\u180d\ufe00-\ufe0f\U000e0100-\U000e01ef]")
# Radicals for Han characters, ligatures, positional forms, and wide, narrow or styled letters and digits.
_GLYPH_VARIANT = re.compile(
    "[\u2f00-\u2fd5\ufb00-\ufdfb\ufe80-\ufefc％０-９Ａ-Ｚａ-ｚ\uff66-\uff9f\U0001d400-\U0001d7ff]+"
)
# These are spelling only in Persian and its neighbours, and in Sinhala.
_IDLE_JOINER = re.compile("(?<![\u0600-\u06ff])\u200c|(?<![\u0d80-\u0dff])\u200d")
_HEBREW = "[\u05b0-\u05c7א-ת]"
_TYPED_FOR = [
    (re.compile(pattern), character)
    for pattern, character in (
        # Marks of direction would hide the rest.
        (f"(?:(?<={_HEBREW})|(?<=['\"׳]))[\u00ad\u200c-\u200f]+", ""),
        (f"(?<={_HEBREW})(?:[\"”]|''|׳׳)(?=[א-ת])", "״"),
        (f"(?<={_HEBREW})['’](?=[א-ת])|(?<=[גזצץ])['’]", GERESH),
        (f"(?<!{_HEBREW}){GERESH}|՚", "'"),
        *((f"{consonant}\u0d4d\u200d", chillu) for consonant, chillu in zip("ണനരലളക", "ൺൻർൽൾൿ", strict=True)),
    )
]
_HAS_TYPED = re.compile(f"{_HEBREW}|[{GERESH}՚\u200d]")


class _Rules(NamedTuple):
    """The settings that shape a token."""

    case: str
    punctuation: str
    letters: str
    version: int

    @classmethod
    def of(cls, text: TextSettings) -> "_Rules":
        return cls(text.case, text.punctuation, text.letters + GERESH * (text.version > 1), text.version)


class _Characters(dict[int, str]):
    """A table for `str.translate` that works out each character's fate on first sight."""

    def __init__(self, rules: _Rules) -> None:
        self.rules = rules

    def __missing__(self, code: int) -> str:
        self[code] = self._fate(chr(code))
        return self[code]

    def _fate(self, character: str) -> str:
        category = unicodedata.category(character)
        if character in self.rules.letters or character in _JOINERS:
            return character
        if category == "Cc" or character == "\u200b":
            return " "
        if category == "Cf" or (self.rules.version > 1 and _DECORATIVE.match(character)):
            return ""
        if self.rules.punctuation == "keep" or (self.rules.version > 1 and _PHONETIC.match(character)):
            return character
        if character in _UNSPOKEN:
            return ""
        if character in _APOSTROPHES:
            return "'"
        if character in _HYPHENS:
            return "-"
        spoken = category[0] not in "PS" or category == "Sc" or character in _SPOKEN + _NUMERIC
        return character if spoken else " "


@cache
def _compiled(rules: _Rules) -> tuple[_Characters, re.Pattern[str]]:
    """The character table, and the pattern of a word in text that has been through it."""
    table = _Characters(rules)
    if rules.punctuation == "keep":
        return table, re.compile(r"\S+")
    marks = re.escape("".join(mark for mark in _JOINERS + _NUMERIC if mark not in rules.letters))
    run = rf"[^\s{marks}]++"
    link = rf"[{re.escape(_JOINERS)}]|(?<=\d)[{re.escape(_NUMERIC)}](?=\d)"
    return table, re.compile(rf"{run}(?:(?:{link}){run})*+")


def is_event(token: str) -> bool:
    """Whether a token is a tag such as `[breath]`, `<noise>`, `{laugh}` or `++um++`, and so not a word."""
    return token[:1] in "[<{+" and TAG.fullmatch(token) is not None


def normalise(line: str, settings: TextSettings, *, whole_words: bool = False) -> list[str]:
    """Split a line into words and event tags, in composed Unicode. Spaces in a tag become `_`.

    With `whole_words`, as for a lexicon's entry, no script is split into characters.
    """
    rules = _Rules.of(settings)
    tokens = _tokens(line, rules)
    split = not (whole_words or line.isascii()) and settled(settings, tokens).unspaced == "characters"
    if split:
        tokens = _as_characters(tokens, rules)
    if not settings.replace:
        return tokens
    respellings = _respellings(
        tuple(settings.replace.items()), rules, split or settings.unspaced == "characters"
    )
    return [word for token in tokens for word in respellings.get(token, (token,))]


def join_words(words: Iterable[str]) -> str:
    """Running text: words are parted by spaces, except beside a letter of a script that has none."""
    pieces = []
    previous = ""
    for word in words:
        last_letter = split_characters(previous)[-1] if previous and not previous.isascii() else ""
        adjoins = (is_unspaced(last_letter) or is_unspaced(word)) and not (
            is_event(previous) or is_event(word)
        )
        pieces.append(word if adjoins or not previous else f" {word}")
        previous = word
    return "".join(pieces)


def dropped_characters(token: str, settings: TextSettings) -> tuple[Counter[str], list[str]]:
    """The characters that a written token without tags loses, and the words that it becomes."""
    rules = _Rules.of(settings)
    table, _ = _compiled(rules)
    words = _tokens(token, rules)
    written = (table[ord(character)].strip() or character for character in _folded(token, rules))
    lost = Counter(written) - Counter("".join(words))
    # A letter or an accent goes missing only by being composed with its neighbour.
    return Counter({c: n for c, n in lost.items() if _DECORATIVE.match(c) or not _is_letter(c)}), words


def _is_letter(character: str) -> bool:
    return unicodedata.category(character)[0] in "LM"


@cache
def _respellings(pairs: tuple[tuple[str, str], ...], rules: _Rules, split: bool) -> dict[str, list[str]]:
    respellings = {" ".join(_tokens(old, rules)): _tokens(new, rules) for old, new in pairs}
    return {old: _as_characters(new, rules) for old, new in respellings.items()} if split else respellings


def _as_characters(tokens: list[str], rules: _Rules) -> list[str]:
    """A hyphen that stood beside such a character joins nothing any more."""
    _, word = _compiled(rules)
    return [
        piece
        for token in tokens
        for piece in ([token] if is_event(token) else word.findall(" ".join(split_characters(token))))
    ]


def _folded(line: str, rules: _Rules) -> str:
    """With one spelling for what can be typed in several ways."""
    line = unicodedata.normalize("NFC", line)
    if rules.version > 1 and not line.isascii():
        line = _GLYPH_VARIANT.sub(lambda variant: unicodedata.normalize("NFKC", variant[0]), line)
        for pattern, character in _TYPED_FOR if _HAS_TYPED.search(line) else ():
            line = pattern.sub(character, line)
    if rules.case == "turkic":
        line = line.replace("I", "ı")
    if rules.case != "keep":
        line = line.replace("İ", "i").lower()  # `lower` alone leaves a second dot on the i
    return line


def _tokens(line: str, rules: _Rules) -> list[str]:
    line = _folded(line, rules)
    if rules.version > 1 and not line.isascii():
        line = _IDLE_JOINER.sub(lambda joiner: joiner[0] * (joiner[0] in rules.letters), line)
    table, word = _compiled(rules)
    tokens = []
    for index, piece in enumerate(TAG.split(line)):
        if index % 2 == 0:
            tokens += word.findall(unicodedata.normalize("NFC", piece.translate(table)))
        elif inside := piece[1:-1].split():
            tokens.append(unicodedata.normalize("NFC", piece[0] + "_".join(inside) + piece[-1]))
    return tokens
