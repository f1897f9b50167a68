"""Options of acoustic training, and the stages that they stand for."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, ClassVar, Literal, get_args

from annotated_types import Ge, Gt, Le, MaxLen, MinLen

from hubbub.conditions.settings import CLEAN
from hubbub.corpus.settings import Selection
from hubbub.events.settings import Events
from hubbub.options import Count, options

StageName = Literal["mono", "tri", "lda_mllt", "sat"]


@options
class WholeWords:
    """An HMM for each frequent word, as in the Aurora back end. Other words keep their phones."""

    states: Annotated[int, Ge(1), Le(32)] = 16
    """The states of a word's HMM, at most."""
    per_phone: Annotated[int, Ge(1), Le(32)] = 6
    """The states for each of its phones, at most. A state takes 10 ms or more, and a short word is brief."""
    fewest: Count = 10
    """The training tokens that a word needs."""


@options
class Questions:
    """What the tree may ask about a phone's neighbours."""

    sets: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """Your own classes, such as `{nasal: [m, n, ng]}`. A phone stands for all its stresses."""
    clustered: bool = True
    """Also ask about classes found by clustering. If not, single phones are added to yours."""


@options
class Rescorer:
    """A small neural network, whose scores are mixed with those of the Gaussians in each lattice."""

    name: ClassVar[str] = "network"

    passes: Annotated[float, Gt(0), Le(100)] = 3.0
    """Its epochs over the training speech. A copy at another speed counts as a pass."""


@dataclass(frozen=True)
class Stage:
    """One stage of a recipe. A stage that only prepares the next one's alignment is kept small."""

    name: StageName
    last: bool = False
    leaves: int | None = None
    gaussians: int | None = None
    gaussians_per_state: float | None = None
    questions: Questions = Questions()
    refine_boundaries: bool = False


@dataclass(frozen=True)
class Stored:
    """A stored model, as it is."""

    name: ClassVar[str] = "stored"
    folder: Path


@dataclass(frozen=True)
class Map:
    """MAP adaptation: to all the training speech or, with a `column`, to that of each of its values."""

    name: ClassVar[str] = "map"
    column: str | None = None


@dataclass(frozen=True)
class FillerModels:
    """Adds the HMMs of the fillers."""

    name: ClassVar[str] = "fillers"
    vowels: tuple[str, ...] = ()


type Refinement = Map | FillerModels | Rescorer
type AnyStage = Stage | Stored | Refinement


@dataclass(frozen=True)
class Material:
    """Which of the speech is trained on, and as what units."""

    events: Events = Events()
    whole_words: WholeWords | None = None
    select: Selection = field(default_factory=dict)
    share: float = 1.0


@options
class Training:
    """The training recipe: monophones, tied triphones, LDA+MLLT, and speaker-adaptive training."""

    stage: StageName = "sat"
    """The last stage to train."""
    leaves: Annotated[int, Ge(1), Le(20_000)] | None = None
    """Tied states in the last stage's tree, at most. By default this follows from the amount of speech."""
    gaussians: Annotated[int, Ge(1), Le(1_000_000)] | None = None
    """Gaussians in the last stage's model, at most. By default this follows from the amount of speech."""
    gaussians_per_state: Annotated[float, Ge(1), Le(128)] | None = None
    """In place of `gaussians`: their mean number in a state, as far as the speech supports it."""
    whole_words: WholeWords | None = None
    """Model frequent words as wholes. `{}` takes the defaults."""
    questions: Questions = Questions()
    """The phonetic questions of the trees."""
    refine_boundaries: bool = False
    """Train on boundaries that are moved to where the sound changes, as `hubbub align --train` does. The
    model then aligns a little more exactly, and may recognise a little worse."""
    corpora: tuple[str, ...] = ()
    """The corpora to train on, pooled. By default, the one that the system is tested on."""
    speech: Literal["native", "non_native", "all"] | None = None
    """In place of `corpora`: those of this kind, by their key `native`."""
    select: Selection = field(default_factory=dict)
    """Train only on the utterances with this metadata, such as `{gender: f}` or `{style: read}`."""
    share: Annotated[float, Gt(0), Le(1)] = 1.0
    """Train on this share of each speaker's utterances."""
    speeds: Annotated[tuple[Annotated[float, Ge(0.5), Le(2)], ...], MinLen(1), MaxLen(20)] = (1.0,)
    """Train on a copy of the audio at each of these speeds, such as `[0.9, 1, 1.1]`."""
    condition: str = CLEAN
    """The condition of the training audio."""
    events: Events = Events()
    """How event tags are used."""

    split_by: str | None = None
    """Also fit the mixtures to each value of this metadata column, such as `gender`, or to each pooled
    `corpus`. Decoding chooses among them for each speaker, by likelihood."""
    network: Rescorer | None = None
    """Also train a network to rescore the lattices. `{}` takes the defaults."""
    start: Path | None = None
    """A stored model's folder. It takes the place of the stages, and brings its front end."""
    adapt: bool = False
    """With `start`: adapt that model's mixtures to the training speech (MAP)."""

    def __post_init__(self) -> None:
        for one, other in (("gaussians", "gaussians_per_state"), ("corpora", "speech")):
            if getattr(self, one) and getattr(self, other):
                raise ValueError(f"give either `{one}` or `{other}`")
        if self.adapt and not self.start:
            raise ValueError("`adapt` needs a stored model to `start` from")

    @property
    def material(self) -> Material:
        return Material(self.events, self.whole_words, self.select, self.share)

    def new_stages(self) -> list[Stage]:
        """From a flat start."""
        names = get_args(StageName)
        last = Stage(
            self.stage,
            last=True,
            leaves=self.leaves,
            gaussians=self.gaussians,
            gaussians_per_state=self.gaussians_per_state,
            questions=self.questions,
            refine_boundaries=self.refine_boundaries,
        )
        preparing = [
            Stage(name)
            if name == "mono"
            else Stage(name, questions=self.questions, refine_boundaries=self.refine_boundaries)
            for name in names[: names.index(self.stage)]
        ]
        return [*preparing, last]

    def stages(self, fillers: FillerModels | None = None) -> list[AnyStage]:
        later = [
            Map() if self.adapt else None,
            self.network,
            fillers,
            Map(self.split_by) if self.split_by else None,
        ]
        return [
            *([Stored(self.start)] if self.start else self.new_stages()),
            *(stage for stage in later if stage),
        ]
