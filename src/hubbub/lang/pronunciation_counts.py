"""How often words took each of their pronunciations in the training alignment."""

import json
from collections import Counter
from pathlib import Path

from hubbub.lang.lexicon import Lexicon, Pronunciation

SMOOTHING = 2.0
"""Imagined tokens of each pronunciation."""
_FILE = "pronunciation_counts.json"

type Counts = Counter[tuple[str, tuple[str, ...]]]
"""By word and phones."""


def save_counts(counts: Counts, folder: Path) -> None:
    (folder / _FILE).write_text(json.dumps(sorted(counts.items())))


def load_counts(folder: Path) -> Counts:
    return Counter(
        {(word, tuple(phones)): n for (word, phones), n in json.loads((folder / _FILE).read_text())}
    )


def with_probabilities(lexicon: Lexicon, counts: Counts) -> Lexicon:
    """The likeliest of each word's pronunciations has 1."""

    def weighted(word: str, entry: tuple[Pronunciation, ...]) -> tuple[Pronunciation, ...]:
        tokens = {each.phones: counts[word, each.phones] + SMOOTHING * each.probability for each in entry}
        return tuple(Pronunciation(phones, n / max(tokens.values())) for phones, n in tokens.items())

    return Lexicon(
        {word: weighted(word, entry) if entry[1:] else entry for word, entry in lexicon.entries.items()}
    )
