"""Options of acoustic training."""

from typing import Literal

from hubbub.options import Count, options


@options
class Training:
    """The training recipe."""

    stage: Literal["mono", "tri", "lda_mllt", "sat"] = "sat"
    """The last stage to train."""
    gaussians: Count | None = None
    """Gaussians in the last stage's model. By default this follows from the amount of speech."""
