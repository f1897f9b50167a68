"""Options of the front end."""

from hubbub.options import Count, options


@options
class Frontend:
    """Mel cepstra, every 10 ms."""

    rate: Count = 16000
    """Sample rate in Hz to which all audio is converted."""
