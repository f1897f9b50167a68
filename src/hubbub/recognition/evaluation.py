"""Scoring one split: its words, and any events and backgrounds."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hubbub.arrays import Ints
from hubbub.backgrounds.tracking import report_tracking
from hubbub.corpus.metadata import column_name
from hubbub.corpus.utterance import BACKGROUND, EVENT, WORD, Mark, Utterance
from hubbub.events.detection import score_detection
from hubbub.recognition.hypotheses import Hypothesis
from hubbub.scoring.annotations import write_ctm, write_textgrids
from hubbub.scoring.errors import ErrorCounts
from hubbub.scoring.outcome import Outcome, score
from hubbub.scoring.tsv import write_tsv


@dataclass(frozen=True)
class Tracked:
    """The backgrounds that a decoder found in a split."""

    names: tuple[str, ...]
    timeline: Ints
    bounds: Ints
    switch_cost: float

    def save(self, path: Path) -> None:
        np.savez(path, **vars(self))

    @classmethod
    def load(cls, path: Path) -> "Tracked":
        with np.load(path) as stored:
            return cls(
                tuple(stored["names"].tolist()),
                stored["timeline"],
                stored["bounds"],
                float(stored["switch_cost"]),
            )


@dataclass(frozen=True)
class Recognised:
    utterances: Sequence[Utterance]
    hypotheses: Sequence[Hypothesis]
    seconds: float
    has_events: bool
    backgrounds: Tracked | None

    def score(self, metrics: Mapping[str, float], folder: Path, on_clean: Path | None) -> Outcome:
        """`on_clean` is the folder of the same system's score on the audio before events were spliced in."""
        folder.mkdir(parents=True, exist_ok=True)
        found, tiers, metrics = self.hypotheses, {}, dict(metrics)
        if self.has_events:
            tiers[EVENT] = events = [hypothesis.events for hypothesis in found]
            write_ctm(self.utterances, events, folder / "events.ctm")
            (folder / "events.json").write_text(json.dumps(events))
            if on_clean:
                before = [
                    [Mark(*m) for m in marks] for marks in json.loads((on_clean / "events.json").read_text())
                ]
                metrics |= score_detection([u.marks.get(EVENT, ()) for u in self.utterances], events, before)
        if tracked := self.backgrounds:
            tiers[BACKGROUND], figures = report_tracking(
                self.utterances, tracked.bounds, tracked.timeline, tracked.names, folder
            )
            metrics |= figures | {"switch_cost": tracked.switch_cost}
        if tiers:
            words = [
                [Mark(w.text, w.start, w.start + w.duration) for w in hypothesis.words]
                for hypothesis in found
            ]
            write_textgrids(self.utterances, {WORD: words, **tiers}, folder / "textgrids")
        by_id = {
            utterance.id: hypothesis.words
            for utterance, hypothesis in zip(self.utterances, found, strict=True)
        }
        return score(self.utterances, by_id, self.seconds, metrics, folder)


def report_choices(
    utterances: Sequence[Utterance], groups: Mapping[str, str], column: str, folder: Path
) -> dict[str, float]:
    """The group that was chosen for each speaker, beside the true one where the corpus gives it."""
    truth = {u.speaker: u.metadata.get(column_name(column), "") for u in utterances}
    write_tsv(
        folder / "groups.tsv", ("speaker", "chosen", "true"), ((s, g, truth[s]) for s, g in groups.items())
    )
    right = [group == truth[speaker] for speaker, group in groups.items() if truth[speaker]]
    return {"choice_accuracy": 100 * sum(right) / len(right)} if right else {}


def report_penalties(curve: Mapping[float, ErrorCounts], folder: Path) -> dict[str, float]:
    """The accuracy at each word penalty, and at 0 each kind of error, in percent."""
    names = ("accuracy", "del", "sub", "ins")
    rows = {
        penalty: [100 * n / max(c.words, 1) for n in (c.words - c.errors, c.deleted, c.sub, c.ins)]
        for penalty, c in curve.items()
    }
    write_tsv(folder / "penalty_curve.tsv", ("word_penalty", *names), ((p, *row) for p, row in rows.items()))
    at_zero = {f"{name}_at_0": value for name, value in zip(names, rows[0], strict=True)}
    return at_zero | {f"accuracy_at_{penalty:g}": row[0] for penalty, row in rows.items()}
