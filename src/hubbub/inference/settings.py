"""Options of decoding."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

from annotated_types import Ge, Gt, Le, MaxLen

from hubbub.backgrounds.settings import Backgrounds
from hubbub.frontend.settings import Frontend
from hubbub.options import options

USUAL_WEIGHT = 13.0
"""The LM weight at which the beams are given, and at which a search runs unless dev says otherwise."""


@options
class Decoding:
    """The search, and the choice of words from its lattices."""

    beam: Annotated[float, Ge(1), Le(100)] = 12.0
    """A path that costs this much more than the best is dropped. Wider is slower, and errs less."""
    max_active: Annotated[int, Ge(10), Le(1_000_000)] = 3000
    """The beam narrows so that about this many paths at most go on from a frame."""
    lattice_beam: Annotated[float, Gt(0), Le(15)] = 6.0
    """Lattices hold the paths that cost at most this much more than the best, or less if dense."""
    adapt: bool | None = None
    """Learn an fMLLR transform for each speaker, without transcripts. By default, after the `sat` stage."""
    adapt_seconds: Annotated[tuple[Annotated[float, Ge(1), Le(3600)], ...], MaxLen(10)] = ()
    """How much of a speaker each pass of adaptation hears. By default 40 and 240, or with `backgrounds`
    40, 40 and 120 for each background."""
    mllr: bool | None = None
    """Also transform the means for each speaker, with a regression tree (MLLR). By default, on top of fMLLR
    where a speaker has a minute of speech and it fits. `true` takes a pass of its own, for every speaker."""
    speaking_rate: bool = True
    """While adapting, also fit the LM weight and the word penalty to how fast each speaker talks."""
    supervised: bool = False
    """Adapt with transcripts: each half of a speaker's utterances with those of the other half."""
    pronunciation_probabilities: bool = True
    """Learn from the training alignment how often a word takes each of its pronunciations."""

    event_cost: Annotated[float, Ge(0), Le(100)] = 3.0
    """The cost of an event, in the language model's units. More gives fewer events."""
    lm_weight: Annotated[float, Gt(0), Le(1000)] | None = None
    """The weight of the language model against the acoustic one. By default it is tuned on dev."""
    search_weight: Annotated[float, Ge(1), Le(100)] | None = None
    """The LM weight during the search. By default it is 13, or nearer to a far one that suits the start
    of dev. The beams are given for 13, and narrow as it rises, so that the search takes about as long."""
    word_penalty: Annotated[float, Ge(-100), Le(100)] | None = None
    """The cost added for each word, in the language model's units. By default it is tuned on dev."""

    penalty_curve: bool = False
    """Also report the errors at word penalties from -4 to 8."""

    @property
    def acoustic_scale(self) -> float:
        """The weight of log-likelihoods during the search. The lattices leave room to tune it afterwards."""
        return 1 / (self.search_weight or USUAL_WEIGHT)

    @property
    def beam_scale(self) -> float:
        """Beams are in the language model's units, in which acoustic differences shrink with the scale."""
        return float((USUAL_WEIGHT * self.acoustic_scale) ** 0.75)

    @property
    def without_weights(self) -> "Decoding":
        """The options that shape the lattices."""
        return replace(self, lm_weight=None, word_penalty=None, penalty_curve=False)


@dataclass(frozen=True)
class SystemFiles:
    """Where the parts of a trained system lie."""

    frontend: Frontend
    model: Path
    decoding: Decoding = Decoding()
    backgrounds: Path | None = None
    tracking: Backgrounds = Backgrounds()
    rate: int | None = None
    """Of the audio, if the system is to do without the bands above it."""
    bottleneck: Path | None = None
    """The folder of an encoder front end's network."""
