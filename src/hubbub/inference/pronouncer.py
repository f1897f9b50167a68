"""Pronunciations for any word, in a stored model's phones."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from hubbub.errors import InputError
from hubbub.inference.stored import StoredModel
from hubbub.lang.build import MAX_WORD_LENGTH
from hubbub.lang.dictionary import read_dictionary
from hubbub.lang.espeak import speak
from hubbub.lang.g2p import G2p
from hubbub.lang.graphemes import spell
from hubbub.lang.lexicon import Lexicon, Pronunciation
from hubbub.lang.stress import restress
from hubbub.lang.words import spoken

MOST_EXAMPLES = 20_000
"""Words that G2P learns from. More would keep the user waiting, for little gain."""


class Pronouncer:
    """Asks the user's lexicon, then the model's, and then makes a pronunciation as training did."""

    def __init__(self, stored: StoredModel, path: Path | None, encoding: str) -> None:
        self._stored = stored
        self._card = stored.card
        self._users = (
            self._checked(self._stressed(read_dictionary(path, stored.card.text, encoding)), path)
            if path
            else {}
        )
        self.guessed: dict[str, tuple[str, ...]] = {}
        """The phones that were made up so far; none for a word that cannot be pronounced."""

    def __call__(self, tokens: Iterable[str]) -> Lexicon:
        """Less tags, and words that cannot be pronounced."""
        words, listed = sorted(spoken(set(tokens))), self._stored.lexicon.entries
        if missing := [
            w for w in words if w not in self._users and w not in listed and w not in self.guessed
        ]:
            self.guessed |= dict.fromkeys(missing, ()) | self._made(missing)
        entries = {
            word: self._users.get(word) or listed.get(word) or (Pronunciation(self.guessed[word]),)
            for word in words
        }
        return Lexicon({word: ways for word, ways in entries.items() if ways[0].phones})

    def _made(self, words: list[str]) -> dict[str, tuple[str, ...]]:
        words, settings = [word for word in words if len(word) <= MAX_WORD_LENGTH], self._card.spelling
        if not settings:
            return self._g2p.guess(words)
        if settings.lexicon == "graphemes":
            made = spell(words, settings, self._card.text)
        else:
            made = speak(words, settings.language or "")
        lexicon = Lexicon({word: (Pronunciation(phones),) for word, phones in made.items() if phones})
        return {word: ways[0].phones for word, ways in self._stressed(lexicon).entries.items()}

    @cached_property
    def _g2p(self) -> G2p:
        entries = list({**self._stored.lexicon.entries, **self._users}.items())
        return G2p(Lexicon(dict(entries[:: len(entries) // MOST_EXAMPLES + 1])))

    def _stressed(self, lexicon: Lexicon) -> Lexicon:
        return restress(lexicon, self._card.stress, self._card.vowels)

    def _checked(self, lexicon: Lexicon, path: Path) -> dict[str, tuple[Pronunciation, ...]]:
        """A large dictionary may hold a rare phone that training never saw, but most must be the model's."""
        phones = self._stored.system.acoustic.hmms.phones
        foreign = {name for name in lexicon.phones if not phones.knows(name)}
        unusable = [
            word for word, ways in lexicon.entries.items() if any(foreign & {*w.phones} for w in ways)
        ]
        if 2 * len(unusable) > len(lexicon.entries):
            known = sorted({phone.name for phone in phones.phones if phone.has_context})
            raise InputError(
                f"{path}: the model lacks the phones {' '.join(sorted(foreign)[:20])}, "
                f"as in {unusable[0]!r}. It has {' '.join(known)}."
            )
        return dict(lexicon.entries)
