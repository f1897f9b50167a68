"""Options of background tracking."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from annotated_types import Ge, Le

from hubbub.options import options

MOST_BACKGROUNDS = 16
USUAL_SWITCH_COST = 40.0
"""In log-likelihood. It serves in training and adaptation, where the exact value matters little."""


@options
class Backgrounds:
    """One feature transform for each background, under the speaker's, chosen anew as the speech goes on."""

    condition: str | None = None
    """The condition of the training audio that the transforms are learnt from. By default, the model's."""
    labels: Path | None = None
    """An RTTM file of backgrounds, which seeds the transforms and scores the tracking. By default, the
    labels of the condition, if it has any."""
    column: str | None = None
    """Seed one transform for each value of this metadata column."""
    clusters: Annotated[int, Ge(2), Le(MOST_BACKGROUNDS)] = 3
    """Without labels or a column, the number of backgrounds to find by clustering."""
    adaptive: bool = False
    """Train the last stage on the transformed features."""
    switching: Literal["frame", "phone", "utterance", "given"] = "frame"
    """Where the background may change. `given` takes the labels in place of a search."""
    switch_cost: Annotated[float, Ge(0), Le(100)] | None = None
    """The log-likelihood that a change of background costs. By default it is tuned on dev."""
    per_speaker: bool = True
    """Also re-estimate each background's transform on each speaker's own audio, without transcripts."""

    def __post_init__(self) -> None:
        if self.labels and self.column:
            raise ValueError("give either `labels` or `column`")

    @property
    def fixed_switch_cost(self) -> float | None:
        """None if it has to be tuned."""
        if self.switch_cost is None and self.switching in ("utterance", "given"):
            return USUAL_SWITCH_COST
        return self.switch_cost

    @property
    def usual_switch_cost(self) -> float:
        """The one that was given or tuned, if any."""
        return USUAL_SWITCH_COST if self.switch_cost is None else self.switch_cost

    @property
    def for_learning(self) -> "Backgrounds":
        """The options that shape the transforms."""
        switching = "frame" if self.switching == "given" else self.switching
        return replace(self, condition=None, switching=switching, switch_cost=None, per_speaker=False)
