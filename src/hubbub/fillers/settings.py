"""Options of fillers and keyword spotting."""

from typing import Annotated, Literal, get_args

from annotated_types import Ge, Le

from hubbub.lang.settings import Keywords
from hubbub.options import options

Kind = Literal["syllables", "phones", "silence"]


@options
class Fillers:
    """Models that may take up speech before the first word and after the last, such as a false start."""

    kind: Literal["best", "none"] | Kind = "best"
    """An HMM for the syllables of each vowel; a loop of phones; one state shared with silence; or
    whichever of these errs least on dev."""
    cost: Annotated[float, Ge(-10), Le(100)] | None = None
    """The cost of each of its units, in the language model's units. By default it is tuned on dev."""
    continuous: bool = True
    """Use them with every language model, and not only on the isolated words that a condition cuts out."""

    @property
    def kinds(self) -> tuple[str, ...]:
        return get_args(Kind) if self.kind == "best" else (self.kind,)


@options
class Spotting(Keywords):
    """Keyword spotting in the untouched dev and test audio."""

    filler: Kind = "phones"
    """What the keywords compete with."""
