"""Options of the front end."""

from typing import Annotated

from annotated_types import Ge, Le

from hubbub.options import options

FRAME_SECONDS = 0.01


@options
class Frontend:
    """Mel cepstra, every 10 ms, less each speaker's mean."""

    rate: Annotated[int, Ge(8000), Le(48000)] = 16000
    """Sample rate in Hz to which all audio is converted."""
    bands: Annotated[int, Ge(8), Le(64)] = 23
    """Filters on the mel scale."""
    cepstra: Annotated[int, Ge(4), Le(40)] = 13
    """Cepstral coefficients, the zeroth included."""

    def __post_init__(self) -> None:
        if self.cepstra > self.bands:
            raise ValueError(f"{self.bands} `bands` cannot give {self.cepstra} `cepstra`")
