"""The shape of a config."""

from dataclasses import field, fields, replace
from pathlib import Path
from typing import Annotated, Literal

from annotated_types import Ge, Le

from hubbub.conditions.settings import Condition, Sounds
from hubbub.corpus.settings import CorpusSettings
from hubbub.events.settings import Tags
from hubbub.events.tags import tag_for
from hubbub.lang.settings import LexiconSettings, Lm, Ngram
from hubbub.options import options
from hubbub.report.settings import View
from hubbub.system import System


@options
class Corpus(LexiconSettings, CorpusSettings):
    """Speech with its transcripts, lexicon and language model."""

    lm: Lm = Ngram()
    """An ARPA file; `loop` (any words in any order); `isolated` (one word an utterance); or the options of
    an n-gram model to train."""
    rescore_lm: Lm | None = None
    """A larger language model, with which the lattices decoded with `lm` are rescored."""
    breakdown: tuple[str, ...] = ()
    """Metadata by which results are broken down, such as `[gender, age]`."""
    events: Tags = field(default_factory=dict)
    """Its own event tags with their classes, such as `{"[spk]": [breath, smack], um: filled_pause}`."""

    native: bool = True
    """`false` marks learners' speech, for `train.speech`."""
    phone_scores: Path | None = None
    """A table of raters' scores, from 0 to 2, for each phone of each utterance."""

    def __post_init__(self) -> None:
        problems = []
        for part in ("reading", "pronouncing"):
            try:
                getattr(self, part)
            except ValueError as error:
                problems.append(str(error))
        if problems:
            raise ValueError("; ".join(problems))

    @property
    def reading(self) -> CorpusSettings:
        """The options that shape the manifests."""
        tags = {tag: tag_for(classes) if classes else "" for tag, classes in self.events.items()}
        text = replace(self.text, replace={**self.text.replace, **tags})
        return replace(self._part(CorpusSettings), text=text)

    @property
    def pronouncing(self) -> LexiconSettings:
        """The options that shape the lexicon."""
        return self._part(LexiconSettings)

    def pronouncing_for(self, system: System) -> LexiconSettings:
        return self.pronouncing.with_source(system.lexicon, system.language)

    def lms_for(self, system: System) -> tuple[Lm, Lm | None]:
        """To decode with, and to rescore with. Only a model that is trained here can rescore subwords."""
        lm = system.lm or self.lm
        larger = system.rescore_lm or self.rescore_lm
        if not isinstance(lm, Ngram) or larger is None:
            return lm, larger
        if not isinstance(larger, Ngram):
            if lm.units == "subwords":
                raise ValueError("with `units: subwords`, `rescore_lm` must be an n-gram to train")
            return replace(lm, units="words"), larger
        if larger.units not in (None, lm.units):
            raise ValueError("`rescore_lm` takes its `units` from `lm`, so set them there")
        return lm, larger

    def _part[T: CorpusSettings | LexiconSettings](self, group: type[T]) -> T:
        return group(**{key.name: getattr(self, key.name) for key in fields(group)})


@options
class Study:
    """Systems, the conditions that they are tested in, and the tables that compare them."""

    systems: dict[str, System]
    """As in a config."""
    conditions: dict[str, Condition] = field(default_factory=dict)
    """As in a config."""
    tables: tuple[View, ...] = ()
    """By default there is one, of word error rates."""


@options
class Config:
    """A run trains and tests every system on every corpus, in every condition."""

    corpora: dict[str, Corpus]
    """The corpora, under names of your choice."""
    systems: dict[str, System] = field(default_factory=dict)
    """The systems, under names of your choice. Without any there is one, `default`."""
    conditions: dict[str, Condition] = field(default_factory=dict)
    """Simulated changes to the audio, under names of your choice. The untouched audio is `clean`."""
    sounds: Sounds = Sounds()
    """Clips for the conditions."""
    studies: tuple[Literal["backgrounds", "events", "fillers", "frontends", "lvcsr"] | Path, ...] = ()
    """Studies to run on every corpus: hubbub's own, or YAML files of yours."""
    study_encoder: Path | str | None = None
    """Run the studies on this pretrained encoder, with the search of `preset: best`. A system with a front
    end of its own keeps that."""
    shards: Annotated[int, Ge(1), Le(200)] | None = None
    """The jobs among which each step's speech is shared, training included. Without it, a cluster uses four
    for features, alignment and decoding, and one for training."""
    report_samples: Annotated[int, Ge(0), Le(100)] = 6
    """The test utterances whose audio and text go into `samples.html`. With 0, there is no such page."""
    root: Path | None = None
    """The folder at which all other relative paths start. By default it is the config file's."""

    def __post_init__(self) -> None:
        if not self.corpora:
            raise ValueError("`corpora` must name at least one corpus")
        if not self.systems:
            object.__setattr__(self, "systems", {"default": System()})

    def trained_by(self, system: System) -> tuple[str, ...]:
        """The corpora that a system names, or whose kind it names."""
        kind = system.train.speech
        of_kind = (
            name
            for name, corpus in self.corpora.items()
            if kind in ("all", ("non_native", "native")[corpus.native])
        )
        return system.train.corpora or tuple(of_kind)
