"""A joint-sequence grapheme-to-phoneme model: an n-gram over pairs of a letter and its phones."""

import random
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from hubbub.lang.backoff import END_ID, ROOT, START_ID, Floats, Ints, spans
from hubbub.lang.graphones import Graphone, align
from hubbub.lang.kneser_ney import estimate
from hubbub.lang.lexicon import Lexicon
from hubbub.lang.words import is_numeral

ORDER = 7
BEAM = 12  # Hypotheses kept for each word.
BATCH = 1000  # Words searched together.
MAX_EXAMPLES = 200_000
MAX_LETTERS = 60


class G2p:
    """Learns from a lexicon's entries. Words are read backwards, since endings govern stress and vowels."""

    def __init__(self, lexicon: Lexicon) -> None:
        examples = [
            (letters, pronunciation.phones[::-1])
            for word, pronunciations in sorted(lexicon.entries.items())
            if len(letters := _letters(word)) <= MAX_LETTERS and not is_numeral(word)
            for pronunciation in pronunciations
        ]
        if len(examples) > MAX_EXAMPLES:
            examples = random.Random(0).sample(examples, MAX_EXAMPLES)
        paths = align(examples) if examples else []
        # Sorted, so that the graphones of one letter have adjacent ids.
        graphones = sorted({graphone for path in paths for graphone in path})
        self.graphones: list[Graphone] = [("", ()), ("", ()), *graphones]
        ids = {graphone: i for i, graphone in enumerate(graphones, END_ID + 1)}
        self.first = {letter: i for (letter, _), i in reversed(ids.items())}
        self.choices = Counter(letter for letter, _ in graphones)
        tokens = [token for path in paths for token in (START_ID, *map(ids.__getitem__, path), END_ID)]
        self.model, _ = estimate(np.array(tokens or [START_ID, END_ID]), len(self.graphones), ORDER)
        self.sounds = np.array([bool(phones) for _, phones in self.graphones])

    def guess(self, words: Iterable[str]) -> dict[str, tuple[str, ...]]:
        """The likeliest phones of each word; none for a numeral, or a word with a letter never seen."""
        return {word: found[0] if found else () for word, found in self.n_best(words, 1).items()}

    def n_best(self, words: Iterable[str], count: int) -> dict[str, list[tuple[str, ...]]]:
        """The phones of up to `count` paths for each word, likeliest first. Two may be the same."""
        guesses: dict[str, list[tuple[str, ...]]] = {}
        by_length: dict[int, list[tuple[str, str]]] = {}
        for word in words:
            guesses[word] = []
            # An unseen accent or punctuation mark is passed over.
            letters = "".join(c for c in _letters(word) if c in self.first or c.isalnum())
            if 0 < len(letters) <= MAX_LETTERS and not is_numeral(word) and set(letters) <= self.first.keys():
                by_length.setdefault(len(letters), []).append((word, letters))
        for group in by_length.values():
            for start in range(0, len(group), BATCH):
                batch = group[start : start + BATCH]
                for n, path in zip(*self._search([letters for _, letters in batch], count), strict=True):
                    guesses[batch[n][0]].append(
                        tuple(phone for i in path for phone in self.graphones[i][1])[::-1]
                    )
        return guesses

    def _search(self, words: Sequence[str], count: int) -> tuple[Ints, Ints]:
        """Beam search for words of one length. Returns each path's word, and its graphone ids."""
        owners = np.arange(len(words))
        states = self.model.find(np.full(len(words), ROOT), np.full(len(words), START_ID))
        scores = np.zeros(len(words))
        paths = np.zeros((len(words), 0), dtype=np.int64)
        for letters in zip(*words, strict=True):
            first, choices = np.array([(self.first[c], self.choices[c]) for c in letters]).T
            rows, graphones = spans(first[owners], choices[owners])
            probability, states = self.model.step(states[rows], graphones)
            scores = scores[rows] + np.log(probability)
            kept = _best(owners[rows], scores, BEAM)
            paths = np.column_stack([paths[rows[kept]], graphones[kept]])
            owners = owners[rows[kept]]
            states = states[kept]
            scores = scores[kept]
        scores += np.log(self.model.step(states, np.full(len(states), END_ID))[0])
        scores[~self.sounds[paths].any(axis=1)] -= 1000  # A wholly silent word is the last resort.
        kept = _best(owners, scores, count)
        return owners[kept], paths[kept]


def _letters(word: str) -> str:
    """The word backwards, with accents as letters of their own so that rare combinations are understood."""
    return unicodedata.normalize("NFD", word)[::-1]


def _best(owners: Ints, scores: Floats, count: int) -> Ints:
    """The rows of each owner's `count` highest scores. `owners` is sorted."""
    rank = np.arange(len(owners)) - np.searchsorted(owners, owners)
    return np.lexsort((-scores, owners))[rank < count]
