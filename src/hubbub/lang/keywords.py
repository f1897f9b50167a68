"""Keywords, as a lexicon whose entries may be phrases or strings of phones."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import islice, product

from hubbub.errors import InputError
from hubbub.lang.lexicon import Lexicon, Pronunciation
from hubbub.lang.settings import Keywords
from hubbub.lang.words import spoken
from hubbub.text.files import read_lines
from hubbub.text.normalise import normalise
from hubbub.text.settings import TextSettings

GAP = "|"
"""Stands between the words of a phrase, among its phones."""
MOST_KEYWORDS = 5000
MOST_PHONES = 200
_MOST_PRONUNCIATIONS = 16  # of one phrase

type Pronounce = Callable[[set[str]], Lexicon]


def listed(settings: Keywords, encoding: str) -> list[str]:
    return [
        *settings.words,
        *(line for _, line in (read_lines(settings.file, encoding) if settings.file else ())),
    ]


def most_frequent(sentences: Iterable[Sequence[str]], pronounce: Pronounce, settings: Keywords) -> Lexicon:
    """Of the words whose shortest pronunciation is long enough. Ties go alphabetically."""
    counts = Counter(word for words in sentences for word in spoken(words))
    entries = pronounce(set(counts)).entries
    long = [
        word
        for word, pronunciations in entries.items()
        if min(len(pronunciation.phones) for pronunciation in pronunciations) >= settings.phones
    ]
    if not long:
        raise InputError(f"No training word has {settings.phones} phones or more, so there are no keywords.")
    chosen = sorted(long, key=lambda word: (-counts[word], word))[: settings.frequent]
    return Lexicon({word: entries[word] for word in chosen})


def pronounce_keywords(lines: Sequence[str], pronounce: Pronounce, text: TextSettings) -> Lexicon:
    """Each line is a word, a phrase, or phones between slashes."""
    if not 0 < len(lines) <= MOST_KEYWORDS:
        raise InputError(f"There are {len(lines):,} keywords; give 1 to {MOST_KEYWORDS:,}.")
    sounds = {" ".join(line.split()) for line in lines if len(line) > 2 and line[0] == line[-1] == "/"}
    phrases = {line: spoken(normalise(line, text)) for line in lines if " ".join(line.split()) not in sounds}
    known = pronounce({word for words in phrases.values() for word in words}).entries if phrases else {}
    entries: dict[str, tuple[Pronunciation, ...]] = {
        line: (Pronunciation(tuple(line[1:-1].split())),) for line in sorted(sounds)
    }
    for line, words in phrases.items():
        if not words or not all(word in known for word in words):
            raise InputError(
                f"The keyword {line[:80]!r} has no pronunciation. Give its phones, as in /k a t/."
            )
        combinations = islice(product(*(known[word] for word in words)), _MOST_PRONUNCIATIONS)
        entries[" ".join(words)] = tuple(
            Pronunciation(
                tuple(phone for pronunciation in parts for phone in (GAP, *pronunciation.phones))[1:]
            )
            for parts in combinations
        )
    for keyword, pronunciations in entries.items():
        if not 0 < len(pronunciations[0].phones) <= MOST_PHONES:
            raise InputError(f"The keyword {keyword[:80]!r} must have 1 to {MOST_PHONES} phones.")
    return Lexicon(entries)
