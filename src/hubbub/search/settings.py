"""Options of decoding."""

from hubbub.options import Positive, options


@options
class Decoding:
    """The search."""

    beam: Positive = 13.0
    """Paths that cost this much more than the best are dropped."""
