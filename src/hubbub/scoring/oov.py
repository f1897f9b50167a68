"""The errors that are due to words outside a system's vocabulary."""

import re
from collections.abc import Collection, Iterable

from hubbub.scoring.errors import Alignment

MIN_ERRORS = 20
"""With fewer, the share of them that unknown words cause is mostly chance."""
TEXT_SHARE = 1 / 3
"""Less than half, because more text also helps with known words."""

_DUE_TO_UNKNOWN = re.compile(r"c|(?:(?<!I)I+)?[sd]I*")


def unknown_word_steps(alignment: Alignment, reference: Iterable[str], known: Collection[str]) -> Alignment:
    """The steps of the unknown reference words, and the insertions next to one that was missed.

    An unknown word tends to come out as several short ones. `reference` holds no event tags.
    """
    words = iter(reference)
    marked = "".join(step if step == "I" or next(words) in known else step.lower() for step in alignment)
    return "".join(_DUE_TO_UNKNOWN.findall(marked)).upper()


def advice(errors: int, due_to_unknown: int) -> str:
    """Whether more text or more audio is likelier to help."""
    if errors < MIN_ERRORS:
        return "There are too few errors to say whether more text or more audio would help."
    share = f"unknown words cause {due_to_unknown / errors:.0%} of the errors"
    if due_to_unknown >= TEXT_SHARE * errors:
        return f"More text is likelier to help than more audio: {share}."
    return f"More transcribed audio is likelier to help than more text: {share}."
