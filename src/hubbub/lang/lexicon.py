"""A lexicon, and the file in which a run keeps it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from hubbub.errors import InputError

MAX_PHONES = 500

type Guesses = dict[str, tuple[str, ...]]
"""The phones that were made up for each word; none for one that cannot be pronounced."""


@dataclass(frozen=True, slots=True)
class Pronunciation:
    """One way to say a word. The likeliest of a word's pronunciations has probability 1, as in Kaldi."""

    phones: tuple[str, ...]
    probability: float = 1.0


@dataclass(frozen=True)
class Lexicon:
    """Normalised words, each with at least one pronunciation of at least one phone."""

    entries: Mapping[str, tuple[Pronunciation, ...]]

    @classmethod
    def pooled(cls, lexicons: Sequence["Lexicon"]) -> "Lexicon":
        """Each word with the pronunciations of all of them."""
        entries = dict(lexicons[0].entries)
        for lexicon in lexicons[1:]:
            for word, pronunciations in lexicon.entries.items():
                by_phones = {each.phones: each for each in (*entries.get(word, ()), *pronunciations)}
                entries[word] = tuple(by_phones.values())
        return cls(entries)

    @property
    def phones(self) -> list[str]:
        """The distinct phones, sorted."""
        pronunciations = chain.from_iterable(self.entries.values())
        return sorted({phone for pronunciation in pronunciations for phone in pronunciation.phones})


def check_phone_count(phones: Collection[str], source: str, advice: str) -> None:
    if len(phones) > MAX_PHONES:
        raise InputError(
            f"{source} has {len(phones):,} distinct phones, such as {max(sorted(phones), key=len)[:40]!r}; "
            f"the limit is {MAX_PHONES}. {advice}"
        )


def format_guesses(guesses: Guesses) -> str:
    """As a lexicon file, with a comment for each word that has no pronunciation."""
    lines = [f"# no pronunciation: {word}\n" for word, phones in sorted(guesses.items()) if not phones]
    lines += [f"{word}\t{' '.join(phones)}\n" for word, phones in sorted(guesses.items()) if phones]
    return "".join(lines)


def write_lexicon(lexicon: Lexicon, path: Path) -> None:
    """Write `word<TAB>probability<TAB>phones` lines, sorted by word: Kaldi's lexiconp.txt."""
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for word in sorted(lexicon.entries):
            for pronunciation in lexicon.entries[word]:
                file.write(f"{word}\t{pronunciation.probability!r}\t{' '.join(pronunciation.phones)}\n")


def load_lexicon(path: Path) -> Lexicon:
    """Read a file that `write_lexicon` wrote. Users' files go through `hubbub.lang.dictionary`."""
    entries: dict[str, tuple[Pronunciation, ...]] = {}
    with path.open(encoding="utf-8") as file:
        for line in file:
            word, probability, phones = line.split("\t")
            entries[word] = (*entries.get(word, ()), Pronunciation(tuple(phones.split()), float(probability)))
    return Lexicon(entries)
