"""Optional words, as in an STM's `(uh)`: a recogniser may give them or leave them out."""

from collections.abc import Sequence

from hubbub.corpus.utterance import Utterance
from hubbub.text.normalise import is_event


def without_optional(utterance: Utterance, hypothesis: Sequence[str]) -> tuple[list[str], list[str]]:
    """The reference less its optional words, and the hypothesis less the words that match one of them.

    Every system is then scored against the same reference.
    """
    if not utterance.optional:
        return list(utterance.words), list(hypothesis)
    reference = [word for word in utterance.words if not is_event(word)]
    # For each prefix of the hypothesis: the fewest errors so far, and the positions of its optional words.
    row: list[tuple[int, tuple[int, ...]]] = [(n, ()) for n in range(len(hypothesis) + 1)]
    for position, word in enumerate(reference):
        is_optional = position in utterance.optional
        above = row
        row = [(errors + (not is_optional), matched) for errors, matched in above]
        for n, recognised in enumerate(hypothesis):
            errors, matched = above[n]
            paired = (
                errors + (word != recognised),
                (*matched, n) if is_optional and word == recognised else matched,
            )
            inserted = row[n][0] + 1, row[n][1]
            row[n + 1] = min(row[n + 1], paired, inserted)
    _, matched = row[-1]
    return (
        [word for position, word in enumerate(reference) if position not in utterance.optional],
        [word for n, word in enumerate(hypothesis) if n not in matched],
    )
