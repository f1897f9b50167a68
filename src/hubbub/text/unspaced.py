"""Scripts that put no spaces between words, such as Chinese, Japanese and Thai."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

from hubbub.text.settings import TextSettings

HAN = "\u3005-\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
_SYLLABIC = f"{HAN}\u3041-\u309f\u30a1-\u30fa\u30fc-\u30ff\u31f0-\u31ff\ua000-\ua48c"  # with kana and Yi
# Thai, Lao, Myanmar, Khmer, Tai Tham, Balinese and Javanese, without their digits and punctuation.
_ALPHABETIC = (
    "\u0e01-\u0e3a\u0e40-\u0e4e\u0e81-\u0ece\u0edc-\u0edf\u1000-\u103f\u1050-\u108f\u1780-\u17d3\u17d7"
    "\u1a20-\u1a7f\u1b00-\u1b4c\ua980-\ua9c0"
)
_RUN = re.compile(f"([{_SYLLABIC}]+)|[{_ALPHABETIC}]+")
_LONGEST_MEAN_WORD = 3  # syllabic signs; an alphabet takes about two letters and a mark for each
_SAMPLE = 20_000  # runs


def is_unspaced(character: str) -> bool:
    return _RUN.match(character) is not None


def settled(text: TextSettings, lines: Iterable[str]) -> TextSettings:
    """Decide `unspaced: auto` for these lines, which may be written or normalised.

    They keep their words if someone has put spaces between them, which short runs of letters show.
    """
    if text.unspaced != "auto":
        return text
    runs = list(islice((run for line in lines if not line.isascii() for run in _RUN.finditer(line)), _SAMPLE))
    if not runs:
        return text
    syllables = sum(len(run[0]) if run[1] else len(run[0]) / 3 for run in runs)
    is_split = all(len(split_characters(run[0])) == 1 for run in runs)
    is_segmented = syllables <= _LONGEST_MEAN_WORD * len(runs) and not is_split
    return replace(text, unspaced="words" if is_segmented else "characters")


def split_characters(word: str) -> list[str]:
    """Each letter of an unspaced script with its marks, and whatever lies between those as it is."""
    pieces: list[str] = []
    for character in word:
        if pieces and (
            unicodedata.category(character)[0] == "M"
            or not (is_unspaced(character) or is_unspaced(pieces[-1]))
        ):
            pieces[-1] += character
        else:
            pieces.append(character)
    return pieces
