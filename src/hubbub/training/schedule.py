"""How large each stage's model is, and what happens on each of its iterations."""

import math
from dataclasses import dataclass

from hubbub.frontend.settings import FRAME_SECONDS
from hubbub.training.settings import Stage

FRAMES_PER_GAUSSIAN = 80
FEWEST_FRAMES = 300_000
LONGEST_FRAME_STEP = 4
"""Neighbouring frames say nearly the same, so mixtures that still grow learn from only some of them."""


@dataclass(frozen=True)
class Schedule:
    leaves: int
    gaussians: int
    iterations: int
    growing: int
    """The iterations over which the Gaussians multiply."""
    realign: tuple[int, ...] = ()
    adapt: tuple[int, ...] = ()
    """Iterations that re-estimate the stage's transforms: MLLT or fMLLR."""
    tied: int = 0
    """Iterations for which events borrow the mixtures of the sounds that they start from."""
    per_state: float | None = None
    """Takes the place of `gaussians`."""

    @classmethod
    def of(cls, stage: Stage, frames: int) -> "Schedule":
        """Sizes grow more slowly than the data, from 2,000 leaves and 16,000 Gaussians for four hours."""
        scale = frames * FRAME_SECONDS / (4 * 3600)
        leaves, gaussians = round(2000 * scale**0.4), round(16_000 * scale**0.65)
        per_state = stage.gaussians_per_state
        if stage.name == "mono":
            size = stage.gaussians or (gaussians // 3 if stage.last else 600)
            return cls(0, size, 20, 16, (1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 14, 16, 18), (), 6, per_state)
        adapt = {"tri": (), "lda_mllt": (1, 3, 5), "sat": (2, 5, 9)}[stage.name]
        if stage.last:
            leaves, gaussians = stage.leaves or leaves, stage.gaussians or gaussians
            return cls(leaves, gaussians, 20, 14, (4, 9, 15), adapt, 0, per_state)
        return cls(min(leaves // 2, 1500), min(gaussians // 3, 10_000), 9, 7, (4,), adapt)

    def frame_step(self, iteration: int, frames: int, gaussians: int) -> int:
        """The iteration counts one frame in so many."""
        if not 0 < iteration <= self.growing:
            return 1
        wanted = max(FRAMES_PER_GAUSSIAN * gaussians, FEWEST_FRAMES)
        return min(max(frames // wanted, 1), LONGEST_FRAME_STEP)

    def gaussians_after(self, iteration: int, pdfs: int) -> int:
        """A geometric rise from one per pdf."""
        per_state = self.per_state or max(self.gaussians / pdfs, 1)
        return round(pdfs * math.pow(per_state, (iteration + 1) / self.growing))
