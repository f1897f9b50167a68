"""Scoring hits: the ROC curve, and the figure of merit (FOM) as HTK defines it."""

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hubbub.arrays import Floats
from hubbub.corpus.utterance import WORD, Utterance
from hubbub.events.tags import split_at_words
from hubbub.formats.tsv import Rows, write_tsv
from hubbub.spotting.network import Hit

MOST_FALSE_ALARMS = 10
"""For each keyword and hour."""


class SpottingThresholds(NamedTuple):
    """The score from which a hit counts, for a speaker with an fMLLR transform and for one without."""

    adapted: float
    unadapted: float

    def accept(self, hit: Hit) -> bool:
        return hit.score >= (self.adapted if hit.adapted else self.unadapted)


@dataclass(frozen=True)
class SpottingResult:
    hits: list[tuple[int, Hit, bool]]
    """Best first, each with its utterance and whether it is true."""
    occurrences: Counter[str]
    keywords: Collection[str]
    hours: float

    @classmethod
    def of(
        cls, utterances: Sequence[Utterance], hits: Sequence[Sequence[Hit]], keywords: Collection[str]
    ) -> "SpottingResult":
        """A hit is true if it holds the midpoint of an occurrence that no better hit holds.

        The occurrences in an utterance that did not align count as missed.
        """
        lengths = {len(keyword.split()) for keyword in keywords}
        occurrences = Counter[str]()
        midpoints: dict[tuple[int, str], list[float]] = {}
        for n, utterance in enumerate(utterances):
            words = split_at_words(utterance.words)[0]
            marks = utterance.marks.get(WORD, ())
            for first, end in ((a, a + length) for length in lengths for a in range(len(words) - length + 1)):
                if (said := " ".join(words[first:end])) in keywords:
                    occurrences[said] += 1
                    if marks:
                        middle = (marks[first].start + marks[end - 1].end) / 2
                        midpoints.setdefault((n, said), []).append(middle)
        judged = []
        numbered = [(n, hit) for n, found in enumerate(hits) for hit in found]
        for n, hit in sorted(numbered, key=lambda pair: -pair[1].score):
            left = midpoints.get((n, hit.keyword), [])
            held = [middle for middle in left if hit.start <= middle <= hit.end][:1]
            for middle in held:
                left.remove(middle)
            judged.append((n, hit, bool(held)))
        return cls(judged, occurrences, keywords, sum(u.duration for u in utterances if u.audio) / 3600)

    def hit_rates(self, count: int) -> Floats:
        """The percentage of all occurrences found before each keyword's 1st, 2nd, … false alarm."""
        found = np.zeros(count)
        false = Counter[str]()
        for _, hit, true in self.hits:
            if true:
                found[false[hit.keyword] :] += 1
            else:
                false[hit.keyword] += 1
        return 100 * found / max(self.occurrences.total(), 1)

    @property
    def fom(self) -> float:
        """(p₁ + … + p_N + a · p_N+1) / 10T, for T hours, N = ⌈10T − ½⌉ and a = 10T − N."""
        allowed = MOST_FALSE_ALARMS * self.hours
        whole = math.ceil(allowed - 0.5)
        rates = self.hit_rates(whole + 1)
        return (
            float(rates[:-1].sum() + (allowed - whole) * rates[-1]) / allowed
            if self.occurrences
            else math.nan
        )

    @property
    def roc(self) -> list[tuple[float, float]]:
        """False alarms for each keyword and hour, and the hit rate."""
        rates = self.hit_rates(math.ceil(2 * MOST_FALSE_ALARMS * self.hours) + 1)
        return [(n / self.hours, float(rates[n])) for n in range(0, len(rates), len(rates) // 100 + 1)]

    @property
    def threshold(self) -> float:
        """The one score for all keywords at which true hits most outnumber false ones."""
        lead = np.cumsum([1 if true else -1 for _, hit, true in self.hits if not hit.keyword.startswith("/")])
        scores = [hit.score for _, hit, _ in self.hits if not hit.keyword.startswith("/")]
        return scores[lead.argmax()] if scores else 0.0

    def at(self, thresholds: SpottingThresholds) -> dict[str, float]:
        """Keywords that are strings of phones have no reference, and are left out."""
        kept = Counter(
            true for _, hit, true in self.hits if thresholds.accept(hit) and not hit.keyword.startswith("/")
        )
        written = max(sum(not keyword.startswith("/") for keyword in self.keywords), 1)
        return {
            "hit_rate": 100 * kept[True] / max(self.occurrences.total(), 1),
            "false_alarms": kept[False] / written / self.hours,
        }


def report_spotting(
    utterances: Sequence[Utterance], methods: Mapping[str, SpottingResult], folder: Path
) -> None:
    """Write each method's hits and ROC curve."""
    folder.mkdir()
    rows: Rows = (
        (method, utterances[n].id, *hit[:4], "" if hit.keyword.startswith("/") else "yes" if true else "no")
        for method, judged in methods.items()
        for n, hit, true in judged.hits
    )
    write_tsv(folder / "hits.tsv", ("method", "utterance", "keyword", "start", "end", "score", "true"), rows)
    rows = ((method, *point) for method, judged in methods.items() for point in judged.roc)
    write_tsv(folder / "roc.tsv", ("method", "false_alarms", "hit_rate"), rows)
