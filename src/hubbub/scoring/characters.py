"""Align hypotheses with their references character by character, for the character error rate.

A character is a Unicode code point of the composed form (NFC). Spaces are none, as in `sclite -c`.
"""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence

from hubbub.scoring.errors import Alignment, ErrorCounts, aligned_pairs
from hubbub.scoring.sclite import Pair, align
from hubbub.text.normalise import is_event

LONGEST_PIECE = 1000
"""Characters that sclite aligns at once. Its time and memory grow with the square of this."""

# Cutting at three correct words moves the CER by under 0.01 on LibriSpeech; cutting at one, by 0.2.
_STRETCH = re.compile(r"C+|[^C](?:C{0,2}+[^C])*+")


def characters(words: Iterable[str]) -> str:
    return "".join(unicodedata.normalize("NFC", word) for word in words)


def align_characters(pairs: Sequence[Pair], word_alignments: Sequence[Alignment]) -> list[Alignment]:
    """The alignment of each (reference, hypothesis). sclite sees only the stretches with word errors."""
    utterances = [list(_pieces(pair, words)) for pair, words in zip(pairs, word_alignments, strict=True)]
    wrong = list(dict.fromkeys(piece for pieces in utterances for piece in pieces if piece[0] != piece[1]))
    aligned = dict(zip(wrong, align(wrong), strict=True))
    return ["".join(aligned.get(piece, "C" * len(piece[0])) for piece in pieces) for pieces in utterances]


def count_word_and_character_errors(pairs: Sequence[Pair]) -> list[ErrorCounts]:
    """Both kinds together. To subwords, a wrong word would otherwise cost the same however it is spelt."""
    pairs = [([word for word in reference if not is_event(word)], text) for reference, text in pairs]
    words = align(pairs)
    return [ErrorCounts.of(a + b) for a, b in zip(words, align_characters(pairs, words), strict=True)]


def _pieces(pair: Pair, word_alignment: Alignment) -> Iterator[tuple[str, str]]:
    """The characters of both sides, cut at correct words and, where those are too far apart, evenly."""
    steps = aligned_pairs(word_alignment, *pair)
    for stretch in _STRETCH.finditer(word_alignment):
        reference, hypothesis = map(characters, zip(*steps[stretch.start() : stretch.end()], strict=True))
        count = math.ceil(max(len(reference), len(hypothesis)) / LONGEST_PIECE)
        yield from zip(_divide(reference, count), _divide(hypothesis, count), strict=True)


def _divide(text: str, count: int) -> list[str]:
    return [text[n * len(text) // count : (n + 1) * len(text) // count] for n in range(count)]


def are_single_characters(words: Sequence[str]) -> bool:
    """Whether most words are one caseless letter with its marks, as those of Chinese or Thai text are made.

    Spelt-out letters of an alphabet with case, as in `a b c`, are words like any other.
    """
    categories = ([unicodedata.category(character) for character in word] for word in words)
    single = sum(first == "Lo" and all(c.startswith("M") for c in rest) for first, *rest in categories)
    return 2 * single > len(words)
