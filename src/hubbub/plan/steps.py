"""The kinds of step. Each has a rule and a script of the same name."""

from dataclasses import dataclass, field

from hubbub.config.model import Corpus
from hubbub.corpus.settings import CorpusSettings
from hubbub.frontend.settings import Frontend
from hubbub.lang.settings import LexiconSettings, Lm
from hubbub.plan.step import Step
from hubbub.recognition.settings import Decoding
from hubbub.training.settings import Stage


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
class Extract(Step):
    """Features, in a subfolder for each split."""

    rule = "extract"
    manifests: Check
    splits: tuple[str, ...]
    frontend: Frontend


@dataclass(frozen=True, kw_only=True)
class Pronounce(Step):
    """The lexicon of the training text."""

    rule = "pronounce"
    manifests: Check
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
class Train(Step):
    """One stage's acoustic model, and its alignment of the training set."""

    rule = "train"
    features: Extract
    lexicon: Pronounce
    stage: Stage
    before: "Train | None"


@dataclass(frozen=True, kw_only=True)
class Graph(Step):
    """HCLG."""

    rule = "graph"
    model: Train
    language: Language


@dataclass(frozen=True, kw_only=True)
class Decode(Step):
    """Lattices of dev and test."""

    rule = "decode"
    graph: Graph
    features: Extract
    settings: Decoding


@dataclass(frozen=True, kw_only=True)
class Score(Step):
    """Weights tuned on dev, and the words and errors that they give on dev and test."""

    rule = "score"
    lattices: Decode
    rescore: Language | None
    settings: Decoding
