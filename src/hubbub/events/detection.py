"""Scoring recognised events against those that a condition spliced in."""

from collections.abc import Sequence

from hubbub.corpus.utterance import Mark
from hubbub.events.tags import ONE_CLASS

type Marks = Sequence[Sequence[Mark]]
"""A list for each utterance. Those of one list do not overlap."""

LEAST_OVERLAP = 0.5
"""Of the time that either of two marks covers. Above a half, no mark can match two others."""


def score_detection(references: Marks, detections: Marks) -> dict[str, float]:
    """Percentages. A hit has the boundaries and the class of a reference, and all else is a false alarm."""
    placed = [
        reference.label == detection.label
        for true, found in zip(references, detections, strict=True)
        for reference in true
        for detection in found
        if _intersection_over_union(reference, detection) > LEAST_OVERLAP
    ]
    hits = sum(placed)
    total = sum(map(len, references))
    detected = sum(map(len, detections))
    metrics = {"event_f1_any_class": 200 * len(placed) / max(total + detected, 1)}
    if any(mark.label == ONE_CLASS for marks in detections for mark in marks):
        return metrics
    return metrics | {
        "event_precision": 100 * hits / max(detected, 1),
        "event_recall": 100 * hits / max(total, 1),
        "event_f1": 200 * hits / max(total + detected, 1),
        "event_class_accuracy": 100 * hits / max(len(placed), 1),
    }


def _intersection_over_union(a: Mark, b: Mark) -> float:
    return max(min(a.end, b.end) - max(a.start, b.start), 0) / (max(a.end, b.end) - min(a.start, b.start))
