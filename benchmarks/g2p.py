"""Print G2P's error rates on held-out words of a lexicon.

A seeded shuffle gives a tenth of the words to dev, on which the model's constants are chosen, and a tenth to
test. The model learns from the rest. Each guess is scored against the nearest of the word's pronunciations.
"""

import argparse
import random
from collections.abc import Mapping, Sequence
from pathlib import Path

from output import show

from hubbub.lang.dictionary import read_dictionary
from hubbub.lang.g2p import G2p
from hubbub.lang.lexicon import Lexicon
from hubbub.text.settings import TextSettings


def edit_distance(reference: Sequence[str], guess: Sequence[str]) -> int:
    row = list(range(len(guess) + 1))
    for i, expected in enumerate(reference, 1):
        above = row
        row = [i]
        for j, phone in enumerate(guess):
            row.append(min(above[j] + (phone != expected), above[j + 1] + 1, row[j] + 1))
    return row[-1]


def error_rates(lexicon: Lexicon, guesses: Mapping[str, Sequence[str]], ignored: str) -> tuple[float, float]:
    """Phone and word error rates in percent, with the `ignored` characters cut from the ends of phones."""
    errors = phones = wrong = 0
    for word, guess in guesses.items():
        bare = [phone.rstrip(ignored) for phone in guess]
        references = [
            [phone.rstrip(ignored) for phone in pronunciation.phones]
            for pronunciation in lexicon.entries[word]
        ]
        distance, length = min((edit_distance(reference, bare), len(reference)) for reference in references)
        errors += distance
        phones += length
        wrong += distance > 0
    return 100 * errors / phones, 100 * wrong / len(guesses)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lexicon", type=Path)
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--words", type=int, help="learn from this many words only")
    arguments = parser.parse_args()

    lexicon = read_dictionary(arguments.lexicon, TextSettings(), "utf-8")
    words = sorted(lexicon.entries)
    random.Random(0).shuffle(words)
    tenth = len(words) // 10
    held_out = words[:tenth] if arguments.split == "dev" else words[tenth : 2 * tenth]
    train = words[2 * tenth :][: arguments.words]

    guesses = G2p(Lexicon({word: lexicon.entries[word] for word in train})).guess(held_out)
    rows = []
    for name, ignored in (("ignored", "012"), ("counted", "")):
        phone_rate, word_rate = error_rates(lexicon, guesses, ignored)
        sizes = {"words learnt": len(train), "guessed": len(held_out)}
        rows.append({"stress": name, **sizes, "phone errors, %": phone_rate, "word errors, %": word_rate})
    show(rows)


if __name__ == "__main__":
    main()
