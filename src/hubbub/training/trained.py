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
from hubbub.errors import InputError
from hubbub.events.labels import Labelling, report_repairs
from hubbub.lang.pronunciation_counts import Counts, save_counts
from hubbub.training.data import TrainingSet

MISMATCH = "the transcript does not match the audio"
NOT_ALIGNED = "the words could not be aligned with the audio"


@dataclass(frozen=True)
class TrainedStage:
    model: AcousticModel
    alignment: Ints = field(default_factory=lambda: np.zeros(0, np.int32))
    """Of all the chosen utterances, one after the other. A stored model has none."""
    event_labels: Sequence[Sequence[Labelling]] = ()
    """After each alignment since the monophones, if the model has events."""
    curve: Sequence[float] = ()
    """The log-likelihood per frame on each of the stage's iterations."""
    mismatched: frozenset[int] = frozenset()
    """The utterances that are left out, as their transcripts belong to other audio."""

    def save(self, folder: Path) -> None:
        self.model.save(folder)
        np.save(folder / "alignment.npy", self.alignment)
        (folder / "event_labels.json").write_text(json.dumps(self.event_labels))
        (folder / "curve.json").write_text(json.dumps(self.curve))
        (folder / "mismatched.json").write_text(json.dumps(sorted(self.mismatched)))
        (folder / "figures.json").write_text("{}")
        save_counts(Counter(), folder)

    def report(self, data: TrainingSet, folder: Path, *, final: bool) -> None:
        """Add what it found in the training set to the saved stage. A `final` one ends a recipe."""
        lines = (f"{name}\t{cause}\n" for name, cause in self.left_out(data).items())
        (folder / "unaligned.txt").write_text("".join(lines), encoding="utf-8")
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
        mismatched = frozenset(json.loads((folder / "mismatched.json").read_text()))
        alignment = np.load(folder / "alignment.npy", "r")
        return cls(AcousticModel.load(folder), alignment, labels, mismatched=mismatched)

    def left_out(self, data: TrainingSet) -> dict[str, str]:
        """The cause, by utterance id."""
        return {
            data.utterances[n].id: MISMATCH if n in self.mismatched else NOT_ALIGNED
            for n in self.unaligned(data)
        }

    def require_enough(self, data: TrainingSet, max_rejected: float) -> None:
        failed = self.unaligned(data)
        if len(failed) > max_rejected * len(data.chosen):
            speakers = Counter(data.utterances[n].speaker for n in failed)
            worst = ", ".join(f"{name} ({count})" for name, count in speakers.most_common(8))
            examples = ", ".join(list(self.left_out(data))[:5])
            raise InputError(
                f"The transcripts of {len(failed):,} of {len(data.chosen):,} training utterances do not "
                f"match their audio, which is more than `max_rejected` ({max_rejected:g}) allows. "
                f"Listen to {examples}. The speakers with most are {worst}. "
                "Are the transcripts shifted, or the channels swapped?"
            )

    def unaligned(self, data: TrainingSet) -> Ints:
        """The utterances that did not align."""
        firsts: Ints = np.append(self.alignment, 0)[data.bounds[:-1]]
        return np.compress((firsts == 0) | (data.lengths == 0), data.chosen)
