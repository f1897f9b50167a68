"""A Kaldi `lang` folder, in hubbub's phones and words."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from hubbub.acoustic.phones import POSITIONS, SILENCE, UNKNOWN, Phone, PhoneSet
from hubbub.arrays import Ints
from hubbub.errors import InputError
from hubbub.events.tags import classes_of
from hubbub.importing.reading import read_integers, read_symbols
from hubbub.kaldi.fst import Fst, assemble, decode_fst
from hubbub.lang.lexicon import Lexicon, Pronunciation
from hubbub.lang.vocabulary import Vocabulary
from hubbub.lang.words import headword
from hubbub.text.settings import TextSettings

_TIE_BREAK = 0.01
"""Where G cannot part two words that sound alike, the first wins, and not the rounding error."""

type Entries = Mapping[int, list[list[int]]]
"""The pronunciations of each word, all in Kaldi's numbers."""


@dataclass(frozen=True)
class Lang:
    folder: Path
    symbols: Mapping[int, str]
    """Kaldi's phones."""
    phones: PhoneSet
    kaldi_phones: Ints
    """Kaldi's number for each of `phones`."""
    text: TextSettings
    words: Mapping[int, str]
    """By Kaldi's number. Those that stand for silence, a noise or an unknown word are absent."""
    lexicon: Lexicon

    @classmethod
    def read(cls, folder: Path) -> "Lang":
        symbols = read_symbols(folder / "phones.txt")
        written = read_symbols(folder / "words.txt")
        entries = _read_entries(folder / "phones/align_lexicon.int", symbols, written)
        speech = _read_listed(folder / "phones/nonsilence.int", symbols)
        phones, kaldi_phones = _phone_set(folder, symbols, speech, entries, written)
        names = {number: _name(symbols[number]) for number in speech}
        spoken = {
            word: [each for pron in prons if (each := tuple(names[n] for n in pron if n in names))]
            for word, prons in entries.items()
        }
        text, words = _spellings({word: written[word] for word, prons in spoken.items() if prons})
        pronunciations: dict[str, list[Pronunciation]] = defaultdict(list)
        for number, word in words.items():
            pronunciations[word] += map(Pronunciation, spoken[number])
        if not pronunciations:
            raise InputError(f"{folder / 'phones/align_lexicon.int'}: it gives no word a pronunciation.")
        lexicon = Lexicon({word: tuple(dict.fromkeys(each)) for word, each in pronunciations.items()})
        return cls(folder, symbols, phones, kaldi_phones, text, words, lexicon)

    def grammar(self) -> Fst:
        """G over the lexicon's Vocabulary, with epsilon arcs for backing off."""
        path = self.folder / "G.fst"
        try:
            graph = decode_fst(path.read_bytes())
        except RuntimeError:
            raise InputError(f"{path}: this is no FST of standard arcs.") from None
        vocabulary = Vocabulary.of(self.lexicon)
        numbers = np.full(max(*self.words, graph.arcs["olabel"].max(initial=0)) + 1, -1)
        numbers[[0, *self.words]] = [0, *map(vocabulary.number, self.words.values())]
        labels = numbers[graph.arcs["olabel"]]
        if not (labels > 0).any():
            raise InputError(f"{path}: it holds none of the lexicon's words.")
        graph.arcs["ilabel"] = graph.arcs["olabel"] = labels
        graph.arcs["weight"] += _TIE_BREAK * self._earlier_homophones(vocabulary)[labels]
        return assemble(
            graph.sources[labels >= 0], graph.arcs[labels >= 0], graph.states["final"], graph.start
        )

    def _earlier_homophones(self, vocabulary: Vocabulary) -> Ints:
        """For each word, how many that sound like it come before it in Kaldi's words.txt."""
        earlier = np.zeros(len(vocabulary.words), int)
        seen: Counter[Pronunciation] = Counter()
        for _, word in sorted(self.words.items()):
            earlier[vocabulary.number(word)] = max(seen[each] for each in self.lexicon.entries[word])
            seen.update(self.lexicon.entries[word])
        return earlier


def _read_listed(path: Path, symbols: Mapping[int, str]) -> list[int]:
    listed = [number for _, numbers in read_integers(path) for number in numbers]
    if not listed or not symbols.keys() >= set(listed):
        raise InputError(f"{path}: it is empty, or has a number that its symbol table lacks.")
    return listed


def _read_entries(path: Path, symbols: Mapping[int, str], written: Mapping[int, str]) -> Entries:
    entries = defaultdict(list)
    for line, numbers in read_integers(path):
        if len(numbers) < 3 or numbers[0] not in written or not all(n in symbols for n in numbers[2:]):
            raise InputError(f"{path}:{line}: expected a word of words.txt twice, and phones of phones.txt.")
        entries[numbers[0]].append(numbers[2:])
    return dict(entries)


def _phone_set(
    folder: Path, symbols: Mapping[int, str], speech: list[int], entries: Entries, written: Mapping[int, str]
) -> tuple[PhoneSet, Ints]:
    """Kaldi's other silence phones become events. Without positions, one of its phones stands for four."""
    silence = _read_listed(folder / "phones/optional_silence.int", symbols)[0]
    oov = _read_listed(folder / "oov.int", written)[0]
    unknown = entries[oov][0][0] if oov in entries else silence
    tags = {pron[0]: written[word] for word, prons in entries.items() for pron in prons if len(pron) == 1}
    taken = {_name(symbols[silence]), _name(symbols[unknown])}
    noises = {}
    for number in sorted(_read_listed(folder / "phones/silence.int", symbols), key=lambda n: n not in tags):
        name = _name(symbols[number])
        if name not in taken and (classes := classes_of(tags.get(number, name))):
            noises[classes[0]] = number
        taken.add(name)
    numbers = {symbols[number]: number for number in speech}
    placed = any(symbol != _name(symbol) for symbol in numbers)
    names = {_name(symbol) for symbol in numbers if symbol != _name(symbol) or not placed}
    phones = PhoneSet.of(names, map(Phone, sorted(noises)))

    def kaldi_phone(phone: Phone) -> int:
        if not phone.has_context:
            return (noises | {SILENCE: silence, UNKNOWN: unknown})[phone.name]
        if (symbol := phone.symbol if placed else phone.name) not in numbers:
            raise InputError(
                f"{folder / 'phones.txt'}: its phones have places in the word, but not {symbol}."
            )
        return numbers[symbol]

    return phones, np.array([0, *map(kaldi_phone, phones.phones)])


def _name(symbol: str) -> str:
    """Without its position in the word."""
    return re.sub(f"_[{''.join(POSITIONS)}]$", "", symbol)


def _spellings(written: Mapping[int, str]) -> tuple[TextSettings, dict[int, str]]:
    """The words keep their punctuation. They lose their capitals, unless those tell two of them apart."""
    is_cased = len(set(map(str.lower, written.values()))) < len(set(written.values()))
    text = TextSettings(case="keep" if is_cased else "lower", unspaced="words")
    verbatim = replace(text, punctuation="keep")
    return text, {number: word for number, token in written.items() if (word := headword(token, verbatim))}
