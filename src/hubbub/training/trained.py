"""What a stage hands on to the next."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from hubbub.acoustic.model import AcousticModel
from hubbub.arrays import Ints, bounds_of
from hubbub.events.labels import Labelling
from hubbub.team import Team
from hubbub.training.data import TrainingSet


@dataclass(frozen=True)
class Trained:
    model: AcousticModel
    alignment: Ints = field(default_factory=lambda: np.zeros(0, np.int32))
    """Of all the chosen utterances, one after the other. A stored model has none."""
    rounds: Sequence[Sequence[Labelling]] = ()
    """The event labels after each alignment since the monophones, if the model has events."""
    curve: Sequence[float] = ()
    """The log-likelihood per frame on each of the stage's iterations."""

    def save(self, folder: Path) -> None:
        self.model.save(folder)
        np.save(folder / "alignment.npy", self.alignment)
        (folder / "rounds.json").write_text(json.dumps(self.rounds))
        (folder / "curve.json").write_text(json.dumps(self.curve))

    @classmethod
    def load(cls, folder: Path) -> "Trained":
        rounds = json.loads((folder / "rounds.json").read_text())
        return cls(AcousticModel.load(folder), np.load(folder / "alignment.npy", "r"), rounds)

    def unaligned(self, data: TrainingSet) -> Ints:
        """The utterances that did not align."""
        firsts: Ints = np.append(self.alignment, 0)[bounds_of(data.lengths)[:-1]]
        return np.compress((firsts == 0) | (data.lengths == 0), data.chosen)

    def of_part(self, utterances: slice, frames: slice) -> "Trained":
        own = [labels[utterances] for labels in self.rounds]
        return replace(self, alignment=np.array(self.alignment[frames]), rounds=own)

    def joined(self, team: Team) -> "Trained":
        """With the alignments and labels of all the members."""
        alignments, rounds = zip(*team.hand_in(lambda: (self.alignment, self.rounds)), strict=True)
        whole = [[labels for part in parts for labels in part] for parts in zip(*rounds, strict=True)]
        return replace(self, alignment=np.concatenate(alignments), rounds=whole)
