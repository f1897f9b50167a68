"""The one way from written text to words."""

import re
import unicodedata
from functools import cache

from hubbub.text.settings import TextSettings

_TAG = re.compile(r"(\[[^\[\]]+\]|<[^<>\s](?:[^<>]*[^<>\s])?>|\{[^{}\s]+\}|\+\+[^+\s]+\+\+)")
_APOSTROPHES = "’‘`´"
_HYPHENS = "‐‑"
_JOINERS = "'-_·׳״\u200c\u200d"  # part of a word only between its letters
_NUMERIC = ".,:/"  # part of a word only between digits
_SPOKEN = "%‰&@#§+=°"  # read aloud, as currency signs are
_UNSPOKEN = "՛՜՞\ufe0e\ufe0f"  # Armenian writes its intonation marks inside the word


class _Characters(dict[int, str]):
    """A table for `str.translate` that works out each character's fate on first sight."""

    def __init__(self, letters: str, keep_punctuation: bool) -> None:
        self.letters = letters
        self.keep_punctuation = keep_punctuation

    def __missing__(self, code: int) -> str:
        self[code] = self._fate(chr(code))
        return self[code]

    def _fate(self, character: str) -> str:
        category = unicodedata.category(character)
        if character in self.letters or character in _JOINERS:
            return character
        if category == "Cc" or character == "\u200b":
            return " "
        if category == "Cf":
            return ""
        if self.keep_punctuation:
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
def _rules(letters: str, keep_punctuation: bool) -> tuple[_Characters, re.Pattern[str]]:
    """The character table, and the pattern of a word in text that has been through it."""
    table = _Characters(letters, keep_punctuation)
    if keep_punctuation:
        return table, re.compile(r"\S+")
    marks = re.escape("".join(mark for mark in _JOINERS + _NUMERIC if mark not in letters))
    run = rf"[^\s{marks}]++"
    link = rf"[{re.escape(_JOINERS)}]|(?<=\d)[{re.escape(_NUMERIC)}](?=\d)"
    return table, re.compile(rf"{run}(?:(?:{link}){run})*+")


def is_event(token: str) -> bool:
    """Whether a token is a tag such as `[breath]`, `<noise>`, `{laugh}` or `++um++`, and so not a word."""
    return token[:1] in "[<{+" and _TAG.fullmatch(token) is not None


def normalise(line: str, settings: TextSettings) -> list[str]:
    """Split a line into words and event tags, in composed Unicode. Spaces in a tag become `_`."""
    rules = settings.case, settings.punctuation, settings.letters
    tokens = _tokens(line, *rules)
    if not settings.replace:
        return tokens
    respellings = _respellings(tuple(settings.replace.items()), *rules)
    return [word for token in tokens for word in respellings.get(token, (token,))]


@cache
def _respellings(pairs: tuple[tuple[str, str], ...], *rules: str) -> dict[str, list[str]]:
    return {" ".join(_tokens(old, *rules)): _tokens(new, *rules) for old, new in pairs}


def _tokens(line: str, case: str, punctuation: str, letters: str) -> list[str]:
    line = unicodedata.normalize("NFC", line)
    if case == "turkic":
        line = line.replace("I", "ı")
    if case != "keep":
        line = line.replace("İ", "i").lower()  # `lower` alone leaves a second dot on the i
    table, word = _rules(letters, punctuation == "keep")
    tokens = []
    for index, piece in enumerate(_TAG.split(line)):
        if index % 2 == 0:
            tokens += word.findall(unicodedata.normalize("NFC", piece.translate(table)))
        elif inside := piece[1:-1].split():
            tokens.append(unicodedata.normalize("NFC", piece[0] + "_".join(inside) + piece[-1]))
    return tokens
