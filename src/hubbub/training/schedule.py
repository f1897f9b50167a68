"""How large each stage's model is, and what happens on each of its iterations."""

import math
from dataclasses import dataclass

from hubbub.frontend.settings import FRAME_SECONDS
from hubbub.training.settings import Stage


@dataclass(frozen=True)
class Schedule:
    leaves: int
    gaussians: int
    iterations: int
    growing: int
    """The iterations over which the Gaussians multiply."""
    realign: tuple[int, ...]
    adapt: tuple[int, ...] = ()
    """Iterations that re-estimate the stage's transforms: MLLT or fMLLR."""
    tied: int = 0
    """Iterations for which events borrow the mixtures of the sounds that they start from."""

    @classmethod
    def of(cls, stage: Stage, frames: int) -> "Schedule":
        """Sizes grow more slowly than the data, from 2,000 leaves and 16,000 Gaussians for four hours."""
        scale = frames * FRAME_SECONDS / (4 * 3600)
        leaves, gaussians = round(2000 * scale**0.4), round(16_000 * scale**0.65)
        if stage.name == "mono":
            size = stage.gaussians or (gaussians // 3 if stage.last else 600)
            return cls(0, size, 20, 16, (1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 14, 16, 18), tied=6)
        adapt = {"tri": (), "lda_mllt": (1, 3, 5), "sat": (2, 5, 9)}[stage.name]
        if stage.last:
            return cls(stage.leaves or leaves, stage.gaussians or gaussians, 20, 14, (4, 9, 15), adapt)
        return cls(leaves // 2, gaussians // 3, 9, 7, (2, 5), adapt)

    def gaussians_after(self, iteration: int, pdfs: int) -> int:
        """A geometric rise from one per pdf."""
        return round(pdfs * math.pow(max(self.gaussians / pdfs, 1), (iteration + 1) / self.growing))
