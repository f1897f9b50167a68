"""The lexicon of a Kaldi `lang` folder, in hubbub's phones and words."""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from hubbub.errors import InputError
from hubbub.importing.phones import PhoneMap
from hubbub.importing.pronunciations import Costs, pronunciation_costs
from hubbub.importing.reading import read_any_fst, read_integers, read_listed, read_symbols
from hubbub.lang.lexicon import Lexicon, Pronunciation
from hubbub.lang.pieces import is_piece
from hubbub.lang.words import headword
from hubbub.text.settings import TextSettings

type Entries = Mapping[int, list[list[int]]]
"""The pronunciations of each word, all in Kaldi's numbers."""


@dataclass(frozen=True)
class Lang:
    folder: Path
    phone_map: PhoneMap
    written: Mapping[int, str]
    """Kaldi's words."""
    words: Mapping[int, str]
    """Ours, by Kaldi's number."""
    left_out: list[int]
    """Kaldi's words that stand for silence, a noise or an unknown word, or that hold no phone of speech."""
    text: TextSettings
    lexicon: Lexicon

    @classmethod
    def read(cls, folder: Path) -> "Lang":
        symbols = read_symbols(folder / "phones.txt")
        written = read_symbols(folder / "words.txt")
        path = folder / "phones/align_lexicon.int"
        entries = _read_entries(path, symbols, written)
        oov = read_listed(folder / "oov.int", written)[0]
        tags = {each[0]: written[word] for word in entries for each in entries[word] if len(each) == 1}
        phone_map = PhoneMap.read(folder, symbols, entries[oov][0][0] if oov in entries else None, tags)
        speech = phone_map.speech
        spoken = {
            word: [names for each in entry if (names := tuple(speech[n] for n in each if n in speech))]
            for word, entry in entries.items()
        }
        text, words = _spellings({word: written[word] for word in entries if spoken[word]})
        if not words:
            raise InputError(f"{path}: it gives no word a pronunciation.")
        ambiguous = [word for word in words if len(spoken[word]) > 1]
        costs = pronunciation_costs(read_any_fst(folder / "L.fst"), ambiguous, speech)
        pooled: dict[str, Costs] = defaultdict(dict)
        for number, word in words.items():
            pooled[word] |= {names: costs[number].get(names, 0.0) for names in spoken[number]}
        lexicon = Lexicon({word: _pronunciations(each) for word, each in pooled.items()})
        left_out = [word for word in entries if word not in words]
        return cls(folder, phone_map, written, words, left_out, text, lexicon)


def _read_entries(path: Path, symbols: Mapping[int, str], written: Mapping[int, str]) -> Entries:
    entries = defaultdict(list)
    for line, numbers in read_integers(path):
        if len(numbers) < 3 or numbers[0] not in written or not all(n in symbols for n in numbers[2:]):
            raise InputError(f"{path}:{line}: expected a word of words.txt twice, and phones of phones.txt.")
        if numbers[0]:  # Word 0 is what may come between words.
            entries[numbers[0]].append(numbers[2:])
    return dict(entries)


def _pronunciations(costs: Costs) -> tuple[Pronunciation, ...]:
    """To four decimals, beyond which L's single precision shows."""
    least = min(costs.values())
    rounded = (max(round(math.exp(least - cost), 4), 1e-4) for cost in costs.values())
    return tuple(map(Pronunciation, costs, rounded))


def _spellings(written: Mapping[int, str]) -> tuple[TextSettings, dict[int, str]]:
    """The words keep their punctuation. They lose their capitals, unless those tell two of them apart."""
    is_cased = len(set(map(str.lower, written.values()))) < len(set(written.values()))
    text = TextSettings(case="keep" if is_cased else "lower", unspaced="words")
    verbatim = replace(text, punctuation="keep")
    words = {n: token if is_piece(token) else headword(token, verbatim) for n, token in written.items()}
    return text, {number: word for number, word in words.items() if word}
