"""Pronunciations for any word, in a stored model's phones."""

import logging
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

from hubbub.errors import InputError
from hubbub.inference.stored import StoredModel
from hubbub.lang.build import make_up
from hubbub.lang.dictionary import read_dictionary
from hubbub.lang.g2p import G2p
from hubbub.lang.lexicon import Guesses, Lexicon, Pronunciation
from hubbub.lang.stress import restress
from hubbub.lang.words import spoken

log = logging.getLogger(__name__)

MOST_EXAMPLES = 50_000
"""Words that G2P learns from. More would keep the user waiting, for little gain."""
RUNNERS_UP, RUNNER_UP_PROBABILITY = 3, 0.5


class ForeignPhonesError(InputError):
    """A lexicon was made for another phone set."""


class Pronouncer:
    """Asks the user's lexicons, then the model's, and then makes a pronunciation as training did."""

    def __init__(self, stored: StoredModel, files: Sequence[Path], encoding: str) -> None:
        """A later file's entries replace an earlier one's."""
        self._stored = stored
        self._card = stored.card
        self._given = {
            word: entry for path in files for word, entry in self._read(path, encoding).entries.items()
        }
        self.guessed: Guesses = {}

    def fall_back_on(self, path: Path, encoding: str) -> None:
        """For the words that the files so far lack, if it has the model's phones."""
        try:
            self._given = {**self._read(path, encoding).entries, **self._given}
        except ForeignPhonesError as error:
            log.warning("%s This lexicon is not used.", error)

    def __call__(self, tokens: Iterable[str]) -> Lexicon:
        """Less tags, and words that cannot be pronounced."""
        listed = self._stored.lexicon.entries
        entries = {
            word: self._given.get(word) or listed.get(word, ()) for word in sorted(spoken(set(tokens)))
        }
        if missing := [word for word, entry in entries.items() if not entry and word not in self.guessed]:
            self.guessed |= dict.fromkeys(missing, ()) | self._make_up(missing)
        entries |= {
            word: (Pronunciation(phones),) for word, phones in self.guesses(entries).items() if phones
        }
        return Lexicon({word: entry for word, entry in entries.items() if entry})

    def runners_up(self, words: Iterable[str]) -> Lexicon:
        """G2P's next guesses for those of the words that it pronounced. It often gets a name wrong."""
        if self._card.spelling or not (guessed := self.guesses(words)):
            return Lexicon({})
        entries = {
            word: tuple(
                Pronunciation(phones, RUNNER_UP_PROBABILITY)
                for phones in found
                if phones not in ((), guessed[word])
            )
            for word, found in self._g2p.n_best(guessed, 1 + RUNNERS_UP).items()
        }
        return Lexicon({word: entry for word, entry in entries.items() if entry})

    def guesses(self, words: Iterable[str]) -> Guesses:
        return {word: self.guessed[word] for word in words if word in self.guessed}

    def _make_up(self, words: list[str]) -> Guesses:
        made = make_up(words, self._card.spelling, self._card.text, lambda: self._g2p)
        if not self._card.spelling:
            return made
        lexicon = Lexicon({word: (Pronunciation(phones),) for word, phones in made.items() if phones})
        return {word: entry[0].phones for word, entry in self._stressed(lexicon).entries.items()}

    @cached_property
    def _g2p(self) -> G2p:
        entries = list({**self._stored.lexicon.entries, **self._given}.items())
        return G2p(Lexicon(dict(entries[:: len(entries) // MOST_EXAMPLES + 1])))

    def _stressed(self, lexicon: Lexicon) -> Lexicon:
        return restress(lexicon, self._card.stress, self._card.vowels)

    def _read(self, path: Path, encoding: str) -> Lexicon:
        """A large dictionary may hold a rare phone that training never saw, but most must be the model's."""
        lexicon = self._stressed(read_dictionary(path, self._card.text, encoding))
        phones = self._stored.system.acoustic.hmms.phones
        foreign = {name for name in lexicon.phones if not phones.knows(name)}
        unusable = [
            word for word, entry in lexicon.entries.items() if any(foreign & {*e.phones} for e in entry)
        ]
        if 2 * len(unusable) > len(lexicon.entries):
            known = sorted({phone.name for phone in phones.phones if phone.has_context})
            raise ForeignPhonesError(
                f"{path}: the model lacks the phones {' '.join(sorted(foreign)[:20])}, "
                f"as in {unusable[0]!r}. It has {' '.join(known)}."
            )
        return lexicon
