"""The kinds of step. Each gets a rule, and has a script, named as it is but in snake case."""

from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path

from hubbub.backgrounds.settings import Backgrounds
from hubbub.conditions.settings import Condition, Sounds
from hubbub.config.model import Corpus
from hubbub.corpus.settings import CorpusSettings
from hubbub.digests import digest_of
from hubbub.fillers.settings import Fillers
from hubbub.frontend.settings import Bottleneck, Frontend
from hubbub.frontend.source import Source
from hubbub.inference.settings import Decoding, SystemFiles
from hubbub.lang.settings import Keywords, LexiconSettings, Lm, Stress
from hubbub.plan.step import Cost, Step, describe, named_paths
from hubbub.training.settings import AnyStage, Material, Stage, Stored

TRAINED_SPLITS = ("train",)
TESTED_SPLITS = ("dev", "test")
_NOT_IN_KEY = ("path", "train", "dev", "test", "audio", "speakers", "utterances", "select", "max_rejected")


@dataclass(frozen=True, kw_only=True)
class Check(Step):
    """Read a corpus into manifests, and find all that is wrong with it."""

    memory, minutes = Cost(4000), Cost(120)
    name: str
    corpus: Corpus
    languages: tuple[tuple[LexiconSettings, Lm], ...]
    """Each lexicon and language model that it is tested with."""
    rates: tuple[int, ...]
    columns: dict[str, str]

    @cached_property
    def settings(self) -> CorpusSettings:
        return self.corpus.reading

    @cached_property
    def key(self) -> str:
        """Neither where the corpus lies, nor its dev and test sets, may give training another folder."""
        shaping = {
            key.name: getattr(self.settings, key.name)
            for key in fields(self.settings)
            if key.name not in _NOT_IN_KEY
        }
        return digest_of(describe([self.name, shaping, self.settings.select.train]))[:12]

    @property
    def beyond_key(self) -> object:
        """All else that it checks. Manifests hold whole paths, so a corpus that has moved is read again."""
        places = list(map(str, [Path.cwd(), *named_paths(self.settings)]))
        return [places, repr(self.corpus), describe([self.languages, self.rates, self.columns])]


@dataclass(frozen=True, kw_only=True)
class Augment(Step):
    """Write the audio and manifests of a condition."""

    memory, minutes = Cost(3000, per_hour=10), Cost(15, per_hour=2)
    source: "Check | Align"
    splits: tuple[str, ...]
    condition: Condition
    sounds: Sounds
    words: "SelectKeywords | None" = None

    @property
    def name(self) -> str:
        """The corpus's."""
        source = self.source
        return source.name if isinstance(source, Check) else source.features[0].manifests.name


@dataclass(frozen=True, kw_only=True)
class Extract(Step):
    """Compute features, in a subfolder for each split."""

    memory, minutes = Cost(2000, per_hour=4), Cost(10, per_hour=0.02, per_shard_hour=0.5)
    shardable = True
    manifests: Check | Augment
    splits: tuple[str, ...]
    frontend: Frontend
    speed: float = 1.0
    through_rate: int | None = None

    @property
    def bottleneck(self) -> Path | None:
        """The folder of the network that gave them."""
        return None

    def source(self, lexicon: "Pronounce | None" = None) -> Source:
        words = lexicon.folder / "lexicon.txt" if lexicon else None
        return Source(
            self.manifests.folder,
            self.folder,
            words,
            self.frontend,
            self.speed,
            self.bottleneck,
            self.manifests.name,
        )


@dataclass(frozen=True, kw_only=True)
class Download(Step):
    """Fetch a pretrained encoder, and convert it to the graph that jobs run."""

    memory, minutes = Cost(3000), Cost(60)
    multithreaded = False
    priority = 2  # A download that fails is best known at once.
    local = True
    reproducible = False
    encoder: Path | str
    layers: tuple[int, ...]
    stored: Path | None = None
    """A stored model that says which weights it must be. Its network is copied too."""


@dataclass(frozen=True, kw_only=True)
class Encode(Step):
    """Compute an encoder's states, in a subfolder for each split."""

    memory, minutes = Cost(3000, per_hour=4), Cost(10, per_hour=0.02, per_shard_hour=10)
    shardable = True
    manifests: Check | Augment
    splits: tuple[str, ...]
    encoder: Download
    speed: float = 1.0
    through_rate: int | None = None


@dataclass(frozen=True, kw_only=True)
class TrainBottleneck(Step):
    """Train the network that turns an encoder's states into features, on a model's alignment."""

    memory, minutes = Cost(2000, per_hour=60), Cost(20, per_hour=3)
    reproducible = False
    model: "Train"
    states: tuple[Encode, ...]
    """Of each of the model's features."""
    settings: Bottleneck


@dataclass(frozen=True, kw_only=True)
class ExtractBottleneck(Extract):
    """Compute the features of an encoder front end."""

    memory, minutes = Cost(2000, per_hour=25), Cost(10, per_hour=0.5)
    shardable = False
    spectral: Extract
    states: Encode
    network: TrainBottleneck | Download

    @property
    def bottleneck(self) -> Path:
        return self.network.folder


@dataclass(frozen=True, kw_only=True)
class LexiconStep(Step):
    """A step that writes `lexicon.txt`."""

    multithreaded = False
    manifests: Check
    settings: LexiconSettings
    stress: Stress = Stress()


@dataclass(frozen=True, kw_only=True)
class Pronounce(LexiconStep):
    """Find the pronunciations of some splits' transcripts."""

    memory, minutes = Cost(2000, per_hour=4), Cost(30, per_hour=0.02)
    splits: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class SelectKeywords(LexiconStep):
    """Choose and pronounce keywords."""

    memory, minutes = Pronounce.memory, Pronounce.minutes
    splits = TRAINED_SPLITS
    keywords: Keywords


@dataclass(frozen=True, kw_only=True)
class Language(LexiconStep):
    """Make a language model into G, and find the pronunciations of its words."""

    memory, minutes = Cost(2000, per_hour=10, per_graph_mb=30), Cost(30, per_hour=0.05, per_graph_mb=0.05)
    priority = 1  # A fault in an ARPA file is best known before training.
    splits = ("train", "dev")
    lm: Lm
    words_from: "Language | None" = None
    """For rescoring: the model that decoded, whose words and numbering this one takes."""
    isolated: SelectKeywords | None = None
    """Words that take the place of the training text."""

    @property
    def subwords_folder(self) -> Path:
        """Of a second model, if dev has many unknown words and is to choose the units."""
        return self.folder / "subwords"


@dataclass(frozen=True, kw_only=True)
class TranscriptStep(Step):
    """A step that reads speech along with its transcripts: features and a lexicon for each corpus."""

    features: tuple[Extract, ...] = ()
    lexicons: tuple[Pronounce, ...] = ()

    @property
    def sources(self) -> list[Source]:
        return list(map(Extract.source, self.features, self.lexicons))


@dataclass(frozen=True, kw_only=True)
class Train(TranscriptStep):
    """Train one stage's acoustic model, and align the training set with it."""

    memory = Cost(2000, per_hour=10, per_shard_hour=100)
    minutes = Cost(15, per_hour=0.05, per_shard_hour=3)
    shardable = True
    reproducible = False
    stage: AnyStage
    material: Material = Material()
    before: "Train | None" = None
    backgrounds: "TrainBackgrounds | None" = None
    """For adaptive training."""
    per_speaker: bool = False
    keywords: tuple[SelectKeywords, ...] = ()
    shards: int = 1  # Part of the key, as the order of the sums shows in the last digits.

    @cached_property
    def rounds(self) -> int:
        from hubbub.passes import count_sums
        from hubbub.training.stages import passes_of  # It is slow to import, and only shards need it.

        assert not isinstance(self.stage, Stored)
        return count_sums(passes_of(self.stage, 0))

    @property
    def lineage(self) -> list["Train"]:
        """The stages from the first to this one."""
        return [*(self.before.lineage if self.before else ()), self]

    @property
    def last_stage(self) -> "Train | None":
        """The one that trained its mixtures, before any refinement. A stored model has none."""
        return next((step for step in reversed(self.lineage) if isinstance(step.stage, Stage)), None)


@dataclass(frozen=True, kw_only=True)
class CopyModel(Train):
    """Take a stored model in place of the stages of training."""

    memory, minutes = Cost(2000), Cost(10)
    multithreaded = False
    shardable = False
    reproducible = True
    stage: Stored


@dataclass(frozen=True, kw_only=True)
class Align(TranscriptStep):
    """Find the times of the words, and write them into manifests."""

    memory = Cost(2000, per_hour=10, per_shard_hour=60)
    minutes = Cost(10, per_hour=0.02, per_shard_hour=1)
    shardable = True
    model: Train


@dataclass(frozen=True, kw_only=True)
class TrainBackgrounds(TranscriptStep):
    """Learn the backgrounds' transforms."""

    memory, minutes = Cost(2000, per_hour=150), Cost(15, per_hour=3)
    reproducible = False
    model: Train
    settings: Backgrounds


@dataclass(frozen=True, kw_only=True)
class InferenceStep(Step):
    """A step that applies a model to dev and test."""

    model: Train
    settings: Decoding
    backgrounds: TrainBackgrounds | Train | None = None
    """Where their transforms are. A stored model has its own."""
    tracking: Backgrounds | None = None

    def system(self, features: Extract) -> SystemFiles:
        return SystemFiles(
            frontend=features.frontend,
            model=self.model.folder,
            decoding=self.settings,
            backgrounds=self.backgrounds.folder if self.backgrounds else None,
            tracking=self.tracking or Backgrounds(),
            rate=features.through_rate,
            bottleneck=features.bottleneck,
        )


@dataclass(frozen=True, kw_only=True)
class TuneFiller(InferenceStep):
    """Choose the filler and its cost on dev."""

    memory, minutes = Cost(3000, per_hour=150, per_graph_mb=200), Cost(20, per_hour=20)
    reproducible = False
    language: Language
    features: tuple[Extract, ...]
    fillers: Fillers


@dataclass(frozen=True, kw_only=True)
class TuneUnits(Language):
    """Choose between words and subwords on dev, and copy the files of that language model."""

    memory, minutes = Cost(3000, per_hour=150, per_graph_mb=400), Cost(20, per_hour=5, per_graph_mb=0.2)
    multithreaded = True
    priority = 0
    reproducible = False
    candidates: Language
    model: Train
    features: Extract

    @property
    def system(self) -> SystemFiles:
        """With the usual decoding, so that all systems with this model share one choice and one graph."""
        return SystemFiles(self.features.frontend, self.model.folder, bottleneck=self.features.bottleneck)


@dataclass(frozen=True, kw_only=True)
class Graph(Step):
    """Compile HCLG."""

    memory, minutes = Cost(2000, per_graph_mb=200), Cost(10, per_graph_mb=0.1)
    multithreaded = False
    model: Train
    language: Language
    event_cost: float
    filler: TuneFiller | None = None
    pronunciation_probabilities: bool = False


@dataclass(frozen=True, kw_only=True)
class Decode(InferenceStep):
    """Make the lattices and background timelines of dev and test."""

    memory, minutes = Cost(2000, per_shard_hour=150, per_graph_mb=4), Cost(15, per_shard_hour=20)
    shardable = True
    graph: Graph
    features: Extract
    lexicon: Pronounce | None = None
    """For adaptation with transcripts."""


@dataclass(frozen=True, kw_only=True)
class Score(Step):
    """Tune the weights on dev, and count the errors on dev and test."""

    memory, minutes = Cost(2000, per_hour=100, per_graph_mb=4), Cost(15, per_hour=3)
    multithreaded = False
    lattices: Decode
    rescore: Language | None
    settings: Decoding

    def archive(self, split: str) -> Path:
        """The lattices that its words come from."""
        return (self if self.rescore else self.lattices).folder / f"{split}.lat"


@dataclass(frozen=True, kw_only=True)
class SpotLattices(Step):
    """Look for keywords in the lattices of dev and test."""

    memory, minutes = Score.memory, Score.minutes
    multithreaded = False
    score: Score
    keywords: SelectKeywords


@dataclass(frozen=True, kw_only=True)
class Spot(InferenceStep):
    """Spot keywords in dev and test with a keyword-and-filler network, and combine it with the lattices."""

    memory, minutes = Cost(3000, per_hour=150), Cost(15, per_hour=10)
    baseline: SpotLattices
    filler: str
    reference: Align


@dataclass(frozen=True, kw_only=True)
class Assess(TranscriptStep, InferenceStep):
    """Score each phone and word of dev and test. The features and lexicons are train's, then theirs."""

    memory, minutes = Cost(3000, per_hour=150), Cost(15, per_hour=5)
    phone_scores: Path | None
