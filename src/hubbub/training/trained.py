"""What a stage hands on to the next."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

import numpy as np

from hubbub.acoustic.model import AcousticModel
from hubbub.arrays import Ints
from hubbub.events.labels import Labelling, report_repairs
from hubbub.lang.pronunciation_counts import Counts, save_counts
from hubbub.training.data import TrainingSet


@dataclass(frozen=True)
class TrainedStage:
    model: AcousticModel
    alignment: Ints = field(default_factory=lambda: np.zeros(0, np.int32))
    """Of all the chosen utterances, one after the other. A stored model has none."""
    event_labels: Sequence[Sequence[Labelling]] = ()
    """After each alignment since the monophones, if the model has events."""
    curve: Sequence[float] = ()
    """The log-likelihood per frame on each of the stage's iterations."""

    def save(self, folder: Path) -> None:
        self.model.save(folder)
        np.save(folder / "alignment.npy", self.alignment)
        (folder / "event_labels.json").write_text(json.dumps(self.event_labels))
        (folder / "curve.json").write_text(json.dumps(self.curve))
        (folder / "figures.json").write_text("{}")
        save_counts(Counter(), folder)

    def report(self, data: TrainingSet, folder: Path, *, final: bool) -> None:
        """Add what it found in the training set to the saved stage. A `final` one ends a recipe."""
        failed = dict.fromkeys(f"{data.utterances[n].id}\n" for n in self.unaligned(data))
        (folder / "unaligned.txt").write_text("".join(failed), encoding="utf-8")
        if final:
            save_counts(self.pronunciation_counts(data), folder)
        if final and self.event_labels:
            utterances = [data.utterances[n] for n in data.chosen]
            transcripts = [data.transcripts[n] for n in data.chosen]
            figures = report_repairs(utterances, transcripts, self.event_labels, folder)
            (folder / "figures.json").write_text(json.dumps(figures))

    def pronunciation_counts(self, data: TrainingSet) -> Counts:
        hmms = self.model.hmms
        counts: Counts = Counter()
        for words, span in zip(data.words, data.spans, strict=True):
            entered = self.alignment[span][hmms.opens_phone[self.alignment[span]]]
            phones = [
                phone
                for phone in map(hmms.phones.__getitem__, hmms.phone[entered].tolist())
                if phone.position
            ]
            ends = [n + 1 for n, phone in enumerate(phones) if phone.position in ("E", "S")]
            spoken = (tuple(phone.name for phone in phones[first:end]) for first, end in pairwise([0, *ends]))
            counts.update(zip(words, spoken, strict=False))
        return counts

    @classmethod
    def load(cls, folder: Path) -> "TrainedStage":
        labels = json.loads((folder / "event_labels.json").read_text())
        return cls(AcousticModel.load(folder), np.load(folder / "alignment.npy", "r"), labels)

    def unaligned(self, data: TrainingSet) -> Ints:
        """The utterances that did not align."""
        firsts: Ints = np.append(self.alignment, 0)[data.bounds[:-1]]
        return np.compress((firsts == 0) | (data.lengths == 0), data.chosen)
