"""Options of acoustic training."""

from dataclasses import dataclass
from typing import Annotated, Literal, get_args

from annotated_types import Ge, Le

from hubbub.conditions.settings import CLEAN
from hubbub.events.settings import Events
from hubbub.options import options

StageName = Literal["mono", "tri", "lda_mllt", "sat"]


@dataclass(frozen=True)
class Stage:
    """One stage of a recipe. A stage that only prepares the next one's alignment is kept small."""

    name: StageName
    last: bool = False
    leaves: int | None = None
    gaussians: int | None = None


@options
class Training:
    """The training recipe: monophones, tied triphones, LDA+MLLT, and speaker-adaptive training."""

    stage: StageName = "sat"
    """The last stage to train."""
    leaves: Annotated[int, Ge(1), Le(20_000)] | None = None
    """Tied states in the last stage's tree, at most. By default this follows from the amount of speech."""
    gaussians: Annotated[int, Ge(1), Le(1_000_000)] | None = None
    """Gaussians in the last stage's model, at most. By default this follows from the amount of speech."""
    corpora: tuple[str, ...] = ()
    """The corpora to train on, pooled. By default, the one that the system is tested on."""
    condition: str = CLEAN
    """The condition of the training audio."""
    events: Events = Events()
    """How event tags are used."""

    @property
    def stages(self) -> tuple[Stage, ...]:
        names = get_args(StageName)
        last = Stage(self.stage, last=True, leaves=self.leaves, gaussians=self.gaussians)
        return (*map(Stage, names[: names.index(self.stage)]), last)
