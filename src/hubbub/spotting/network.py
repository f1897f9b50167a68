"""The keyword-and-filler network: keywords' chains of states beside a loop of fillers."""

from bisect import bisect_left, bisect_right, insort
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, product
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from hubbub.acoustic.hmm import Hmms
from hubbub.acoustic.phones import SILENCE
from hubbub.arrays import Floats, Ints, bounds_of
from hubbub.errors import InputError
from hubbub.frontend.settings import FRAME_SECONDS
from hubbub.lang.keywords import GAP
from hubbub.lang.lexicon import Lexicon
from hubbub.lang.stress import base_phone
from hubbub.search.chains import scan, state_means

FILLER_COST = 40.0
"""In log-likelihood, for each unit."""
FLOOR = -50.0
"""The log-likelihood ratio against the fillers that makes a candidate."""
LOWEST_SCORE = -6.0
"""A hit with less is not listed."""


class Hit(NamedTuple):
    keyword: str
    start: float
    """Seconds into the utterance."""
    end: float
    score: float
    """From the network, the mean lead of its states on the best filler, for each frame.
    From a lattice, a posterior."""
    adapted: bool = False
    """Whether the speaker had an fMLLR transform, which raises all scores."""


class KeywordNetwork:
    def __init__(self, hmms: Hmms, keywords: Lexicon, filler: str, leeway: float = 1.0) -> None:
        """`leeway` multiplies FLOOR and LOWEST_SCORE."""
        self._leeway = leeway
        if not hmms.phones.fillers(filler):
            raise InputError(f"This model has no fillers of the kind `{filler}`.")
        units = [1, *hmms.phones.events.values(), *hmms.phones.fillers(filler)]
        chains = [hmms.pdf[hmms.phone == unit][::2] for unit in units]
        self._fillers = len(units)
        self._keywords: list[str] = []
        for keyword, pronunciations in keywords.entries.items():
            for chain in (chain for each in pronunciations for chain in _chains(each.phones, hmms)):
                chains.append(chain)
                self._keywords.append(keyword)
        self.pdfs, self._columns = np.unique(np.concatenate(chains), return_inverse=True)
        self._bounds = bounds_of(list(map(len, chains)))

    def hits(self, scores: Floats, start: float, *, adapted: bool) -> list[Hit]:
        """scores: [frames, the network's `pdfs`], from `start` seconds on."""
        floor = self._leeway * FLOOR
        found = scan(scores, self._columns, self._bounds, self._fillers, FILLER_COST, floor)[:, :3].astype(
            np.int64
        )
        best_filler = scores[:, self._columns[: self._bounds[self._fillers]]].max(axis=1)
        means = state_means(scores, best_filler, self._columns, self._bounds[self._fillers :], found)
        return best_apart(
            Hit(
                self._keywords[chain],
                start + first * FRAME_SECONDS,
                start + end * FRAME_SECONDS,
                mean,
                adapted,
            )
            for (chain, first, end), mean in zip(found.tolist(), means.tolist(), strict=True)
            if mean > self._leeway * LOWEST_SCORE
        )


class HitIndex:
    """Hits of which no two of one keyword overlap."""

    def __init__(self, hits: Iterable[Hit] = ()) -> None:
        self.by_keyword: dict[str, list[Hit]] = defaultdict(list)
        """In order of time."""
        for hit in hits:
            self.add(hit)

    def add(self, hit: Hit) -> None:
        insort(self.by_keyword[hit.keyword], hit, key=attrgetter("start"))

    def overlapping(self, hit: Hit) -> list[Hit]:
        """Those of the same keyword."""
        hits = self.by_keyword[hit.keyword]
        first = bisect_right(hits, hit.start, key=attrgetter("end"))
        return hits[first : bisect_left(hits, hit.end, key=attrgetter("start"))]


def best_apart(hits: Iterable[Hit]) -> list[Hit]:
    """Of one keyword's hits that overlap, the best. In order of time."""
    kept = HitIndex()
    for hit in sorted(hits, key=lambda hit: -hit.score):
        if not kept.overlapping(hit):
            kept.add(hit)
    return sorted((hit for each in kept.by_keyword.values() for hit in each), key=attrgetter("start"))


def _chains(names: Sequence[str], hmms: Hmms) -> Iterator[Ints]:
    """The pdfs of a keyword, with and without a pause between each two of its words."""
    phones = hmms.phones
    words = [word.split() for word in " ".join(names).split(f" {GAP} ")]
    free = {phones[unit].name: hmms.pdf[hmms.phone == unit][::2] for unit in phones.fillers("phones")}
    if unknown := sorted({name for word in words for name in word if base_phone(name) not in free}):
        raise InputError(f"A keyword has the phone {unknown[0]}, but the model has only {' '.join(free)}.")
    for pauses in islice(product((0, 1), repeat=len(words) - 1), 8):
        spelt = np.array(
            [
                p
                for word, n in zip(words, (*pauses, 0), strict=True)
                for p in (*phones.spell(word), *[phones.number(SILENCE)] * n)
            ]
        )
        around = hmms.as_neighbour[np.pad(spelt, 1, constant_values=1)]
        contexts = np.array(
            [(s, around[n], p, around[n + 2]) for n, p in enumerate(spelt) for s in range(phones.states[p])]
        )
        chain = hmms.tree.pdfs(contexts)
        # What comes before and after a keyword is unknown, so its outermost states are those of any context.
        chain[0] = free[base_phone(names[0])][0]
        chain[-1] = free[base_phone(names[-1])][-1]
        yield chain
