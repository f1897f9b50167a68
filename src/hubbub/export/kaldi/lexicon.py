"""The lexicon as Kaldi's L, with its disambiguation symbols."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hubbub.acoustic.phones import PhoneSet
from hubbub.kaldi.fst import ARC, Fst, assemble
from hubbub.lang.lexicon import Lexicon
from hubbub.lang.pieces import Unit
from hubbub.lang.vocabulary import Vocabulary
from hubbub.search.compose import LexiconFst
from hubbub.search.graphs import make_lexicon_fst

_AFTER_WORD, _BEFORE_WORD, _INSIDE_WORD = _JUNCTIONS = range(3)
"""The states of L at which entries meet. Only the pieces of a word reach the last."""

type _Row = tuple[int, int, int, float, int]
"""An arc: its source, phone, word, cost and target."""


class Entry(NamedTuple):
    word: int
    phones: tuple[int, ...]
    cost: float
    source: int = _BEFORE_WORD
    target: int = _AFTER_WORD
    disambiguation: int = 0
    """The n of the symbol #n that follows its phones, or 0 if it needs none."""


@dataclass(frozen=True)
class KaldiLexicon:
    """With the costs that hubbub's graphs have. The phone #0 follows the last phone."""

    phones: PhoneSet
    entries: list[Entry]
    silence: Entry
    events: list[Entry]

    @classmethod
    def of(cls, lexicon: Lexicon, phones: PhoneSet, event_cost: float) -> "KaldiLexicon":
        """The words have the numbers of the lexicon's Vocabulary."""
        words = Vocabulary.of(lexicon).words
        lexicon_fst = make_lexicon_fst(lexicon, phones, event_cost)
        entries: list[Entry] = []
        for word, unit in enumerate(map(Unit.of, words[1:]), 1):
            source = _BEFORE_WORD if unit.begins else _INSIDE_WORD
            target = _AFTER_WORD if unit.ends else _INSIDE_WORD
            entries += (Entry(word, *row, source, target) for row in _sequences(lexicon_fst, word))
        silence, *events = (Entry(0, *row) for row in _sequences(lexicon_fst, len(words)))
        silence = silence._replace(source=_AFTER_WORD, target=_BEFORE_WORD)
        return cls(phones, _disambiguated(entries), silence, events)

    @property
    def disambiguation_symbols(self) -> list[str]:
        return [f"#{n}" for n in range(max(1, *(entry.disambiguation for entry in self.entries)) + 1)]

    def fst(self, backoff_word: int | None = None) -> Fst:
        """L or, given the word #0, L_disambig. Events may come between words, but no two silences do."""
        backoff_phone = len(self.phones)
        rows: list[_Row] = [(_AFTER_WORD, 0, 0, 0.0, _BEFORE_WORD)]
        if backoff_word:
            rows += [
                (state, backoff_phone, backoff_word, 0.0, state) for state in (_BEFORE_WORD, _INSIDE_WORD)
            ]
        states = len(_JUNCTIONS)
        for entry in (self.silence, *self.events, *self.entries):
            labels = list(entry.phones)
            if backoff_word and entry.disambiguation:
                labels.append(backoff_phone + entry.disambiguation)
            path = [entry.source, *range(states, states + len(labels) - 1), entry.target]
            states += len(labels) - 1
            rows.append((path[0], labels[0], entry.word, entry.cost, path[1]))
            rows += [(path[n], labels[n], 0, 0.0, path[n + 1]) for n in range(1, len(labels))]
        finals = np.full(states, np.inf)
        finals[_BEFORE_WORD] = 0
        sources = np.array([row[0] for row in rows])
        return assemble(sources, np.array([row[1:] for row in rows], ARC), finals, _AFTER_WORD)


def _sequences(lexicon_fst: LexiconFst, label: int) -> Iterator[tuple[tuple[int, ...], float]]:
    for row in range(lexicon_fst.bounds[label], lexicon_fst.bounds[label + 1]):
        numbers = lexicon_fst.symbols[row]
        yield tuple(numbers[numbers > 0].tolist()), float(lexicon_fst.costs[row])


def _disambiguated(entries: list[Entry]) -> list[Entry]:
    """Homophones are numbered. As phones know their place in the word, only a piece can be a prefix."""
    totals = Counter(entry.phones for entry in entries)
    seen: Counter[tuple[int, ...]] = Counter()
    numbered = []
    for entry in entries:
        if totals[entry.phones] > 1 or entry.target == _INSIDE_WORD:
            seen[entry.phones] += 1
        numbered.append(entry._replace(disambiguation=seen[entry.phones]))
    return numbered
