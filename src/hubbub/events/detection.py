"""Scoring recognised events against those that a condition spliced in."""

from collections.abc import Sequence

from hubbub.corpus.utterance import Mark
from hubbub.events.tags import ONE_CLASS

type Marks = Sequence[Sequence[Mark]]


def score_detection(references: Marks, detections: Marks, on_clean: Marks) -> dict[str, float]:
    """Percentages. A detection of any class matches, one to one, the reference that holds its midpoint.

    Recordings hold real, unmarked events, so a detection outside the references is ignored if the same
    system detects something at that place in the clean audio. Each argument has a list per utterance.
    """
    hits = right_class = false_alarms = 0
    for true, found, clean in zip(references, detections, on_clean, strict=True):
        matched: set[Mark] = set()
        for detection in sorted(found, key=lambda mark: mark.start - mark.end):
            middle = (detection.start + detection.end) / 2
            reference = next((mark for mark in true if mark.start <= middle <= mark.end), None)
            if reference and reference not in matched:
                matched.add(reference)
                right_class += reference.label == detection.label
            else:
                start, end = (_unspliced(time, true) for time in (detection.start, detection.end))
                false_alarms += bool(reference) or not any(m.start < end and start < m.end for m in clean)
        hits += len(matched)
    has_classes = any(mark.label != ONE_CLASS for marks in detections for mark in marks)
    total = sum(map(len, references))
    return {
        "event_precision": 100 * hits / max(hits + false_alarms, 1),
        "event_recall": 100 * hits / max(total, 1),
        "event_f1": 200 * hits / max(hits + false_alarms + total, 1),
    } | ({"event_class_accuracy": 100 * right_class / max(hits, 1)} if has_classes else {})


def _unspliced(time: float, spliced: Sequence[Mark]) -> float:
    """The same moment in the clean audio."""
    return time - sum(min(time, mark.end) - mark.start for mark in spliced if mark.start < time)
