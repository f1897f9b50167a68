"""The kinds of step. Each has a rule and a script of the same name."""

from dataclasses import dataclass, field

from hubbub.backgrounds.settings import Backgrounds
from hubbub.conditions.settings import Condition, Sounds
from hubbub.config.model import Corpus
from hubbub.corpus.settings import CorpusSettings
from hubbub.events.settings import Events
from hubbub.frontend.settings import Frontend
from hubbub.lang.settings import LexiconSettings, Lm
from hubbub.plan.step import Step
from hubbub.recognition.settings import Decoding
from hubbub.training.settings import Stage
from hubbub.training.source import Source


@dataclass(frozen=True, kw_only=True)
class Check(Step):
    """A corpus's manifests."""

    rule = "check"
    watches_files = False  # It keeps its own record of all the files that it read.
    settings: CorpusSettings
    name: str = field(compare=False)
    corpus: Corpus = field(compare=False)
    rates: tuple[int, ...] = field(compare=False)


@dataclass(frozen=True, kw_only=True)
class Disturb(Step):
    """Audio and manifests in a condition."""

    rule = "disturb"
    source: "Check | Align"
    splits: tuple[str, ...]
    condition: Condition
    sounds: Sounds


@dataclass(frozen=True, kw_only=True)
class Extract(Step):
    """Features, in a subfolder for each split."""

    rule = "extract"
    manifests: Check | Disturb
    splits: tuple[str, ...]
    frontend: Frontend


@dataclass(frozen=True, kw_only=True)
class Pronounce(Step):
    """The lexicon of some splits' transcripts."""

    rule = "pronounce"
    manifests: Check
    splits: tuple[str, ...]
    settings: LexiconSettings


@dataclass(frozen=True, kw_only=True)
class Language(Step):
    """A language model as G, with the lexicon of its words."""

    rule = "language"
    manifests: Check
    settings: LexiconSettings
    lm: Lm
    words_from: "Language | None" = None
    """For rescoring: the model that decoded, whose words and numbering this one takes."""


@dataclass(frozen=True, kw_only=True)
class Transcribed(Step):
    """A step that reads speech along with its transcripts: features and a lexicon for each corpus."""

    features: tuple[Extract, ...]
    lexicons: tuple[Pronounce, ...]

    @property
    def sources(self) -> list[Source]:
        return [
            Source(features.manifests.folder, features.folder, lexicon.folder / "lexicon.txt")
            for features, lexicon in zip(self.features, self.lexicons, strict=True)
        ]


@dataclass(frozen=True, kw_only=True)
class Train(Transcribed):
    """One stage's acoustic model, and its alignment of the training set."""

    rule = "train"
    stage: Stage
    events: Events
    before: "Train | None"
    backgrounds: "Follow | None" = None
    """For adaptive training."""
    per_speaker: bool = False


@dataclass(frozen=True, kw_only=True)
class Align(Transcribed):
    """Manifests with the times of their words."""

    rule = "align"
    model: Train


@dataclass(frozen=True, kw_only=True)
class Follow(Transcribed):
    """The backgrounds' transforms."""

    rule = "follow"
    model: Train
    settings: Backgrounds


@dataclass(frozen=True, kw_only=True)
class Graph(Step):
    """HCLG."""

    rule = "graph"
    model: Train
    language: Language
    event_cost: float


@dataclass(frozen=True, kw_only=True)
class Decode(Step):
    """Lattices and background timelines of dev and test."""

    rule = "decode"
    graph: Graph
    features: Extract
    settings: Decoding
    backgrounds: Follow | None
    following: Backgrounds | None


@dataclass(frozen=True, kw_only=True)
class Score(Step):
    """Weights tuned on dev, and the words and errors that they give on dev and test."""

    rule = "score"
    lattices: Decode
    rescore: Language | None
    settings: Decoding
    on_clean: "Score | None"
    """Where events were spliced in: the same system on the untouched audio."""
