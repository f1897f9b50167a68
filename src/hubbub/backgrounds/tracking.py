"""What a decoder made of the backgrounds, and how well it tracked them."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from hubbub.arrays import Floats, Ints
from hubbub.backgrounds.timeline import label_names, labelled_timeline, marks_of
from hubbub.corpus.utterance import Mark, Utterance
from hubbub.formats.rttm import write_rttm
from hubbub.formats.tsv import Rows, decimals, write_tsv


def confusion(truth: Ints, found: Ints, rows: int, columns: int) -> Ints:
    """[true, found] counts of the frames that have both."""
    both = (truth >= 0) & (found >= 0)
    pairs = truth[both].astype(int) * columns + found[both]
    return np.bincount(pairs, minlength=rows * columns).reshape(rows, columns)


def accuracy(counts: Ints, true_names: Sequence[str], names: Sequence[str]) -> float:
    """The mean, over the true backgrounds, of the percentage of their frames that were recognised."""
    recalls = [
        100 * row[names.index(name)] / row.sum() if name in names else 0.0
        for name, row in zip(true_names, counts, strict=True)
        if row.sum()
    ]
    return float(np.mean(recalls or [0.0]))


def report_tracking(
    utterances: Sequence[Utterance], bounds: Ints, timeline: Ints, names: Sequence[str], folder: Path
) -> tuple[list[list[Mark]], dict[str, float]]:
    """Write the timeline, the shares and, given true labels, the confusions. Returns marks and metrics."""
    parts = np.split(timeline, bounds[1:-1])
    marks = [marks_of(part, names) for part in parts]
    write_rttm(utterances, marks, folder / "backgrounds.rttm")
    frames: dict[tuple[str, str], Floats] = defaultdict(lambda: np.zeros(len(names)))
    for utterance, part in zip(utterances, parts, strict=True):
        for group in (("speaker", utterance.speaker), *utterance.metadata.items()):
            frames[group] += np.bincount(part[part >= 0], minlength=len(names))
    rows: Rows = (
        (*group, int(totals.sum()), *_percentages(totals)) for group, totals in sorted(frames.items())
    )
    write_tsv(folder / "background_shares.tsv", ("column", "value", "frames", *names), rows)
    if not (true_names := label_names(utterances)):
        return marks, {}
    counts = confusion(
        labelled_timeline(utterances, bounds, true_names), timeline, len(true_names), len(names)
    )
    rows = ((name, int(row.sum()), *_percentages(row)) for name, row in zip(true_names, counts, strict=True))
    write_tsv(folder / "background_confusion.tsv", ("true", "frames", *names), rows)
    if not set(true_names) & set(names):  # Clusters have no true name.
        return marks, {}
    metrics = {
        f"background_{true}_as_{name}": 100 * count / row.sum()
        for true, row in zip(true_names, counts, strict=True)
        for name, count in zip(names, row, strict=True)
        if row.sum()
    }
    return marks, metrics | {"background_accuracy": accuracy(counts, true_names, names)}


def _percentages(counts: Floats | Ints) -> list[str]:
    return [decimals(100 * count / max(counts.sum(), 1)) for count in counts]
