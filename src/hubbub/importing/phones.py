"""The phones of a Kaldi `lang` folder, as a phone set of hubbub's."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hubbub.acoustic.phones import POSITIONS, SILENCE, UNKNOWN, Phone, PhoneSet
from hubbub.arrays import Ints
from hubbub.errors import InputError
from hubbub.events.tags import classes_of
from hubbub.importing.reading import read_listed


@dataclass(frozen=True)
class PhoneMap:
    symbols: Mapping[int, str]
    """Kaldi's phones."""
    speech: Mapping[int, str]
    """The name, without its position, of each of those that are speech."""
    phones: PhoneSet
    kaldi_phones: Ints
    """Kaldi's number for each of `phones`. If Kaldi's have no positions, one of them stands for four."""

    @classmethod
    def read(
        cls, folder: Path, symbols: Mapping[int, str], unknown: int | None, tags: Mapping[int, str]
    ) -> "PhoneMap":
        """`unknown` is the phone of unknown words, and `tags` has the words that a single phone spells."""
        silence = read_listed(folder / "phones/optional_silence.int", symbols)[0]
        fixed = {SILENCE: silence, UNKNOWN: unknown or silence}
        noises = _noises(folder, symbols, {_name(symbols[number]) for number in fixed.values()}, tags)
        numbers = {symbols[n]: n for n in read_listed(folder / "phones/nonsilence.int", symbols)}
        placed = {symbol: number for symbol, number in numbers.items() if symbol != _name(symbol)}
        speech = {number: _name(symbol) for symbol, number in (placed or numbers).items()}
        if whole := next((n for n in numbers.values() if n in tags and n not in speech), None):
            raise InputError(
                f"{folder / 'phones.txt'}: {symbols[whole]} has no place in the word, as others do. "
                "Models of whole words cannot be imported."
            )
        phones = PhoneSet.of(speech.values(), map(Phone, sorted(noises)))

        def kaldi_phone(phone: Phone) -> int:
            if not phone.has_context:
                return (noises | fixed)[phone.name]
            if (symbol := phone.symbol if placed else phone.name) not in numbers:
                raise InputError(
                    f"{folder / 'phones.txt'}: its phones have places in the word, but it lacks {symbol}."
                )
            return numbers[symbol]

        return cls(symbols, speech, phones, np.array([0, *map(kaldi_phone, phones.phones)]))


def _noises(
    folder: Path, symbols: Mapping[int, str], taken: set[str], tags: Mapping[int, str]
) -> dict[str, int]:
    """Kaldi's other silence phones, by class of event. Its word, such as [laughter], names the class."""
    noises: dict[str, int] = {}
    for number in sorted(read_listed(folder / "phones/silence.int", symbols), key=lambda n: n not in tags):
        name = _name(symbols[number])
        if name not in taken and (classes := classes_of(tags.get(number, name))):
            noises[classes[0]] = number
        taken = taken | {name}
    return noises


def _name(symbol: str) -> str:
    """Without its position in the word."""
    return re.sub(f"_[{''.join(POSITIONS)}]$", "", symbol)
