"""Praat's ASCII spellings of letters, such as `caf\\e'`."""

import re
import unicodedata

_TRIGRAPH = re.compile(r"\\([\w?:'^.])(\S)")
# A letter and then its accent. A hyphen is missing, as it makes phonetic signs of most letters.
_ACCENTS = {
    **{"'": "\u0301", "`": "\u0300", "^": "\u0302", "~": "\u0303", '"': "\u0308", ":": "\u030b"},
    **{"<": "\u030c", ",": "\u0327", ";": "\u0328", "!": "\u0307", "o": "\u030a"},
}
_LETTERS = {"ss": "ß", "ae": "æ", "Ae": "Æ", "oe": "œ", "o/": "ø", "O/": "Ø", "l/": "ł", "L/": "Ł"}
_LETTERS |= {"g^": "ɠ", "G^": "ʛ", "h^": "ɦ", "j^": "ʄ"}  # These look like accents, yet are phonetic signs.


def expand_trigraphs(label: str) -> str:
    """Spell the letters of European alphabets in Unicode. Any other trigraph is a `KeyError`."""

    def letter(match: re.Match[str]) -> str:
        base, accent = match.groups()
        composed = unicodedata.normalize("NFC", base + _ACCENTS.get(accent, accent))
        if len(composed := _LETTERS.get(base + accent, composed)) > 1:
            raise KeyError(match[0])
        return composed

    return _TRIGRAPH.sub(letter, label)
