"""Vowels, and which of them are stressed."""

import logging
import unicodedata
from collections.abc import Collection, Iterable

from hubbub.lang.lexicon import Lexicon, Pronunciation
from hubbub.lang.settings import Stress

log = logging.getLogger(__name__)

STRESSED = "ˈ"
"""Before a vowel, it makes a phone of its own."""
_VOWEL_LETTERS = "aeiouyAEIOU@{æɐɑɒɔəɘɚɛɜɝɞɤɨɪɯɵøœɶʉʊʌʏᵻıаеиоуыэюяієәөүαεηιουω"


def base_phone(phone: str) -> str:
    """Without its marks of stress or tone."""
    return phone.lstrip("ˈˌ").rstrip("0123456789") or phone


def find_vowels(phones: Iterable[str], given: Collection[str] = ()) -> set[str]:
    """The base vowels: those given, else those that start with a vowel letter, in IPA or ARPAbet too."""
    roots = set(map(base_phone, phones))
    return set(map(base_phone, given)) or {
        root for root in roots if unicodedata.normalize("NFD", root)[0] in _VOWEL_LETTERS
    }


def restress(lexicon: Lexicon, settings: Stress, given_vowels: Collection[str] = ()) -> Lexicon:
    if settings == Stress():
        return lexicon
    vowels = find_vowels(lexicon.phones, given_vowels)
    form = {"units": STRESSED + "{}", "merged": "{}", "tree": "{}1"}[settings.vowels]
    if settings.rule == "marks" and settings.vowels == "units" and not any(map(_is_marked, lexicon.phones)):
        log.warning(
            "The lexicon marks no stress, so there are no stressed units. `stress.rule` can place it."
        )

    def changed(phones: tuple[str, ...]) -> tuple[str, ...]:
        nuclei = [n for n, phone in enumerate(phones) if base_phone(phone) in vowels]
        marked = [n for n, phone in enumerate(phones) if _is_marked(phone)]
        stressed = {
            "marks": marked,
            "monosyllables": nuclei if len(nuclei) == 1 else marked,
            "first": nuclei[:1],
            "penultimate": nuclei[-2:][:1],
            "last": nuclei[-1:],
        }[settings.rule]
        return tuple(
            form.format(base_phone(p)) if n in stressed else base_phone(p) for n, p in enumerate(phones)
        )

    def distinct(variants: tuple[Pronunciation, ...]) -> tuple[Pronunciation, ...]:
        likeliest = {
            changed(variant.phones): variant.probability
            for variant in sorted(variants, key=lambda w: w.probability)
        }
        return tuple(Pronunciation(phones, probability) for phones, probability in likeliest.items())

    return Lexicon({word: distinct(variants) for word, variants in lexicon.entries.items()})


def _is_marked(phone: str) -> bool:
    return len(phone) > 1 and (phone.startswith(STRESSED) or phone.endswith("1"))
