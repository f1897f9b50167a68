"""The kinds of step. Each has a rule and a script of the same name."""

from dataclasses import dataclass, field
from pathlib import Path

from hubbub.backgrounds.settings import Backgrounds
from hubbub.conditions.settings import Condition, Sounds
from hubbub.config.model import Corpus
from hubbub.corpus.settings import CorpusSettings
from hubbub.fillers.settings import Fillers
from hubbub.frontend.settings import Frontend
from hubbub.lang.settings import Keywords, LexiconSettings, Lm, Stress
from hubbub.plan.step import Step
from hubbub.recognition.settings import Decoding
from hubbub.training.schedule import rounds
from hubbub.training.settings import AnyStage, Material
from hubbub.training.source import Source


@dataclass(frozen=True, kw_only=True)
class Check(Step):
    """A corpus's manifests."""

    rule, code = "check", "corpus text"
    watches_files = False  # It keeps its own record of all the files that it read.
    settings: CorpusSettings
    name: str = field(compare=False)
    corpus: Corpus = field(compare=False)
    rates: tuple[int, ...] = field(compare=False)
    columns: dict[str, str] = field(compare=False)


@dataclass(frozen=True, kw_only=True)
class Disturb(Step):
    """Audio and manifests in a condition."""

    rule, code = "disturb", "conditions"
    source: "Check | Align"
    splits: tuple[str, ...]
    condition: Condition
    sounds: Sounds
    words: "Choose | None" = None


@dataclass(frozen=True, kw_only=True)
class Extract(Step):
    """Features, in a subfolder for each split."""

    rule, code = "extract", "frontend"
    manifests: Check | Disturb
    splits: tuple[str, ...]
    frontend: Frontend
    speed: float = 1.0
    through_rate: int | None = None


@dataclass(frozen=True, kw_only=True)
class Pronouncing(Step):
    """A step that writes `lexicon.txt`."""

    code = "lang"
    manifests: Check
    settings: LexiconSettings
    stress: Stress = Stress()


@dataclass(frozen=True, kw_only=True)
class Pronounce(Pronouncing):
    """The lexicon of some splits' transcripts."""

    rule = "pronounce"
    splits: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Choose(Pronouncing):
    """Keywords, with their pronunciations."""

    rule = "choose"
    keywords: Keywords


@dataclass(frozen=True, kw_only=True)
class Language(Pronouncing):
    """A language model as G, with the lexicon of its words."""

    rule = "language"
    lm: Lm
    words_from: "Language | None" = None
    """For rescoring: the model that decoded, whose words and numbering this one takes."""
    isolated: Choose | None = None
    """Words that take the place of the training text."""


@dataclass(frozen=True, kw_only=True)
class Transcribed(Step):
    """A step that reads speech along with its transcripts: features and a lexicon for each corpus."""

    features: tuple[Extract, ...] = ()
    lexicons: tuple[Pronounce, ...] = ()

    @property
    def sources(self) -> list[Source]:
        return [
            Source(
                features.manifests.folder,
                features.folder,
                lexicon.folder / "lexicon.txt",
                features.frontend,
                features.speed,
            )
            for features, lexicon in zip(self.features, self.lexicons, strict=True)
        ]


@dataclass(frozen=True, kw_only=True)
class Train(Transcribed):
    """One stage's acoustic model, and its alignment of the training set."""

    rule, code = "train", "training acoustic adapt search kaldi events"
    stage: AnyStage
    material: Material = Material()
    before: "Train | None" = None
    backgrounds: "Follow | None" = None
    """For adaptive training."""
    per_speaker: bool = False
    keywords: tuple[Choose, ...] = ()
    shards: int = 1  # Part of the key, as the order of the sums shows in the last digits.

    @property
    def rounds(self) -> int:
        return rounds(self.stage)

    @property
    def lineage(self) -> list["Train"]:
        """The stages from the first to this one."""
        return [*(self.before.lineage if self.before else ()), self]


@dataclass(frozen=True, kw_only=True)
class Align(Transcribed):
    """Manifests with the times of their words."""

    rule, code = "align", "search"
    model: Train


@dataclass(frozen=True, kw_only=True)
class Follow(Transcribed):
    """The backgrounds' transforms."""

    rule, code = "follow", "training backgrounds"
    model: Train
    settings: Backgrounds


@dataclass(frozen=True, kw_only=True)
class Listening(Step):
    """A step that hears dev and test through a model."""

    model: Train
    settings: Decoding
    backgrounds: Follow | Train | None = None
    """Where their transforms are. A stored model has its own."""
    following: Backgrounds | None = None


@dataclass(frozen=True, kw_only=True)
class Fill(Listening):
    """The filler, and its cost, that err least on dev."""

    rule, code = "fill", "recognition fillers"
    language: Language
    features: tuple[Extract, ...]
    fillers: Fillers


@dataclass(frozen=True, kw_only=True)
class Graph(Step):
    """HCLG."""

    rule, code = "graph", "search kaldi"
    model: Train
    language: Language
    event_cost: float
    filler: Fill | None = None
    pronunciation_probabilities: bool = False


@dataclass(frozen=True, kw_only=True)
class Decode(Listening):
    """Lattices and background timelines of dev and test."""

    rule, code = "decode", "recognition backgrounds"
    graph: Graph
    features: Extract
    lexicon: Pronounce | None = None
    """For adaptation with transcripts."""


@dataclass(frozen=True, kw_only=True)
class Score(Step):
    """Weights tuned on dev, and the words and errors that they give on dev and test."""

    rule, code = "score", "recognition scoring"
    lattices: Decode
    rescore: Language | None
    settings: Decoding
    on_clean: "Score | None"
    """Where events were spliced in: the same system on the untouched audio."""


@dataclass(frozen=True, kw_only=True)
class Spot(Listening):
    """Hits of keywords in dev and test, from a keyword-and-filler network and from the lattices."""

    rule, code = "spot", "spotting recognition fillers"
    score: Score
    keywords: Choose
    filler: str
    reference: Align


@dataclass(frozen=True, kw_only=True)
class Assess(Transcribed):
    """Scores for each phone and word of dev and test. The features and lexicons are train's, then theirs."""

    rule, code = "assess", "assessment fillers"
    model: Train
    phone_scores: Path | None
