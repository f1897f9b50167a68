"""Event labels of transcripts, and how one labelling differs from another."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass
from itertools import pairwise
from operator import add
from pathlib import Path

from hubbub.corpus.utterance import EVENT, WORD, Mark, Utterance
from hubbub.events.tags import Choice, Token, tag_for
from hubbub.formats.tsv import Rows, write_tsv

type Labelling = list[tuple[int, Choice]]
"""One utterance's marks, each with the number of words before it."""


def written(tokens: Iterable[Token]) -> Labelling:
    labelling = []
    words = 0
    for token in tokens:
        if isinstance(token, str):
            words += 1
        else:
            labelling.append((words, token))
    return labelling


def timed(words: Sequence[Mark], events: Sequence[Mark]) -> Labelling:
    middles = [(word.start + word.end) / 2 for word in words]
    return [(bisect(middles, event.start), (event.label,)) for event in events]


@dataclass(frozen=True)
class LabelChanges:
    kept: int = 0
    substituted: int = 0
    deleted: int = 0
    added: int = 0

    def __add__(self, other: "LabelChanges") -> "LabelChanges":
        return LabelChanges(*map(add, astuple(self), astuple(other)))

    @classmethod
    def between(cls, old: Iterable[Labelling], new: Iterable[Labelling]) -> "LabelChanges":
        """Marks correspond within a gap between words. A coarse mark is kept by any of its classes."""
        total = cls()
        for before, after in zip(old, new, strict=True):
            for olds, news in _by_gap(before, after):
                left = list(news)
                kept = 0
                for classes in sorted(olds, key=len):
                    if match := next((choice for choice in left if set(choice) & set(classes)), None):
                        left.remove(match)
                        kept += 1
                swapped = min(len(olds) - kept, len(left))
                total += cls(kept, swapped, len(olds) - kept - swapped, len(left) - swapped)
        return total

    @property
    def before(self) -> int:
        """The number of old marks."""
        return self.kept + self.substituted + self.deleted

    @property
    def percent(self) -> float:
        return 100 * (self.substituted + self.deleted + self.added) / max(self.before, 1)


def _by_gap(*labellings: Labelling) -> Iterator[list[list[Choice]]]:
    gaps: dict[int, list[list[Choice]]] = defaultdict(lambda: [[] for _ in labellings])
    for number, labelling in enumerate(labellings):
        for gap, classes in labelling:
            gaps[gap][number].append(classes)
    return iter(gaps.values())


def report_repairs(
    utterances: Sequence[Utterance],
    transcripts: Sequence[Sequence[Token]],
    rounds: Sequence[Sequence[Labelling]],
    folder: Path,
) -> dict[str, float]:
    """Write the repaired transcripts and each round's changes. Returns metrics."""
    original = [written(tokens) for tokens in transcripts]
    steps = [LabelChanges.between(old, new) for old, new in pairwise([original, *rounds])]
    rows: Rows = [
        (number, against, changes.before, *astuple(changes))
        for number, (labels, step) in enumerate(zip(rounds, steps, strict=True), 1)
        for against, changes in (("last_round", step), ("original", LabelChanges.between(original, labels)))
    ]
    write_tsv(
        folder / "label_changes.tsv",
        ("round", "against", "marks", "kept", "substituted", "deleted", "added"),
        rows,
    )
    lines = (
        f"{u.id}\t{_retold(tokens, labels)}\n"
        for u, tokens, labels in zip(utterances, transcripts, rounds[-1], strict=True)
    )
    (folder / "repaired.txt").write_text("".join(lines), encoding="utf-8")
    metrics = {"labels_changed": steps[-1].percent}
    return metrics | _against_truth(utterances, original, rounds[-1])


def _retold(tokens: Sequence[Token], labels: Labelling) -> str:
    words = [token for token in tokens if isinstance(token, str)]
    for gap, classes in reversed(labels):
        words.insert(gap, tag_for(classes))
    return " ".join(words)


def _against_truth(
    utterances: Sequence[Utterance], original: Sequence[Labelling], final: Sequence[Labelling]
) -> dict[str, float]:
    """Where a condition spliced the events in, their classes are known, and so are the false marks."""
    truth = [timed(u.marks.get(WORD, ()), u.marks.get(EVENT, ())) for u in utterances]
    if not _classes(truth) & _classes(original):
        return {}
    found = LabelChanges.between(truth, final)
    metrics = {"label_accuracy": 100 * found.kept / found.before}
    false = [
        [mark for mark in marks if mark[0] not in dict(true)]
        for marks, true in zip(original, truth, strict=True)
    ]
    if any(false):
        left = LabelChanges.between(false, final)
        metrics["false_marks_dropped"] = 100 * left.deleted / left.before
    return metrics


def _classes(labellings: Iterable[Labelling]) -> set[str]:
    return {name for labelling in labellings for _, classes in labelling for name in classes}
