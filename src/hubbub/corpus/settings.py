"""The corpus keys that shape the manifests."""

from dataclasses import field
from pathlib import Path
from typing import Annotated, Literal

from annotated_types import Ge, Gt, Le, Lt

from hubbub.options import Count, Share, options
from hubbub.text.settings import TextSettings

# Each is a module of hubbub.corpus.formats. `hubbub init` takes the first that matches a folder.
FormatName = Literal[
    "kaldi",
    "lhotse",
    "sphinx",
    "librispeech",
    "stm",
    "mlf",
    "table",
    "speechdat",
    "textgrid",
    "elan",
    "folder",
]
TIERED_FORMATS = ("textgrid", "elan")
SPLITS = ("train", "dev", "test")
MIN_RATE = 4_000  # Hz
MAX_RATE = 384_000
MAX_SCORED_WORDS = 12_000
"""In one utterance. sclite takes 9 bytes for each reference word × hypothesis word: 1.3 GB here."""

HeldOut = Annotated[float, Gt(0), Lt(0.5)]
Sources = Path | tuple[Path, ...] | None
Value = str | bool | int | float


@options
class Range:
    """The numbers from `min` to `max`, both included."""

    min: float | None = None
    """The lowest value."""
    max: float | None = None
    """The highest value."""

    def __post_init__(self) -> None:
        if self.min is None and self.max is None:
            raise ValueError("a range needs `min`, `max` or both")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("`min` is above `max`")


Selection = dict[str, Value | tuple[Value, ...] | Range]
"""For each metadata column: the value, the values or the range that an utterance must have."""


@options
class Subsets:
    """The part of each split to use, such as `{gender: f, style: [read, prompted], age: {max: 12}}`."""

    train: Selection = field(default_factory=dict)
    """The training utterances to keep."""
    dev: Selection = field(default_factory=dict)
    """The dev utterances to keep."""
    test: Selection = field(default_factory=dict)
    """The test utterances to keep."""


@options
class Splitting:
    """How speech is held out for a split that the corpus does not give."""

    by: Literal["speaker", "utterance"] | None = None
    """What is held out. By default whole speakers, unless they are too few or too unequal."""
    dev: HeldOut | tuple[str, ...] = 0.1
    """The share of the speech to hold out for tuning, or a list of speakers."""
    test: HeldOut | tuple[str, ...] = 0.1
    """The share of the speech to hold out for testing, or a list of speakers."""
    seed: int = 0
    """Another seed holds out other speech."""

    def __post_init__(self) -> None:
        if (
            isinstance(self.dev, tuple)
            and isinstance(self.test, tuple)
            and (both := {*self.dev} & {*self.test})
        ):
            raise ValueError(f"the speaker {min(both)} is in both `dev` and `test`")


@options
class RawAudio:
    """What a header would say about audio files that have none."""

    rate: Annotated[int, Ge(MIN_RATE), Le(MAX_RATE)]
    """Samples per second."""
    coding: Literal["pcm16", "pcm16be", "alaw", "ulaw"] = "pcm16"
    """`pcm16` is little-endian and `pcm16be` big-endian."""
    channels: Annotated[int, Ge(1), Le(64)] = 1
    """The number of interleaved channels."""


@options
class Tier:
    """A TextGrid or ELAN tier that holds one speaker's words."""

    speaker: str | None = None
    """The speaker's name, in which `{file}`, `{folder}` and `{tier}` are filled in. By default its
    participant, or the tier's name or, if that is a word such as `text`, the subfolder's or the file's."""
    channel: Count | None = None
    """The speaker's audio channel, counted from 1."""


@options
class CorpusSettings:
    """Where a corpus lies and how to read it."""

    format: FormatName = "folder"
    """The corpus's layout."""
    path: Path | None = None
    """The whole corpus. Its own train, dev and test parts are used; those it lacks are held out."""
    train: Sources = None
    """In place of `path`: the training part, or a list of parts."""
    dev: Sources = None
    """The part to tune on. Without it, training speech is held out."""
    test: Sources = None
    """The part to report on. Without it, training speech is held out."""
    audio: Path | None = None
    """The folder where the corpus's relative audio paths start, if it is not found unaided."""
    encoding: str = "utf-8"
    """The encoding of the corpus's text files, such as `cp1250`."""
    text: TextSettings = field(default_factory=TextSettings)
    """How written text becomes words."""
    speakers: Path | None = None
    """A table with a `speaker` column and any metadata; a `split` column assigns the splits. By default,
    the corpus's `speakers.tsv`, `speakers.csv` or `SPEAKERS.TXT`."""
    utterances: Path | None = None
    """A table with an `id` column and any metadata of utterances."""
    split: Splitting = field(default_factory=Splitting)
    """How speech is held out."""
    select: Subsets = field(default_factory=Subsets)
    """Subsets of the splits, by metadata."""
    channel: Count | None = None
    """The audio channel, counted from 1, where the corpus names none. By default channels are averaged."""
    raw: RawAudio | None = None
    """The rate and coding of headerless audio files."""
    columns: dict[Literal["id", "audio", "text", "speaker", "start", "end", "channel", "split"], str] = field(
        default_factory=dict
    )
    """For `table`: your headings, where they are unusual, such as `{text: orthography}`."""
    tiers: tuple[str, ...] | dict[str, Tier] = ()
    """For `textgrid` and `elan`: the tiers that hold speech, as a list or with each one's speaker and
    channel."""
    unintelligible: tuple[str, ...] = ("<unin/>", "<inaudible_speech/>", "[unintelligible]", "[inaudible]")
    """Marks of speech that could not be transcribed. An utterance with one is left out and counted."""
    recipe: str | None = None
    """For `lhotse`: the name of the Lhotse recipe that reads `path`, such as `timit`."""
    recipe_options: dict[str, Value | tuple[Value, ...]] = field(default_factory=dict)
    """Further arguments of that recipe."""
    allow_commands: bool = False
    """Run the shell commands in `wav.scp` or a Lhotse manifest. Set it only for a corpus that you trust."""
    max_rejected: Share = 0.1
    """The run stops if more than this share of a split's utterances is rejected."""

    def __post_init__(self) -> None:
        if bool(self.path) == bool(self.train):
            raise ValueError("give either `path`, or `train` with optional `dev` and `test`")
        if self.recipe and (self.format != "lhotse" or not self.path):
            raise ValueError("`recipe` needs `format: lhotse` and `path`")
        for key, formats in (
            ("columns", ["table"]),
            ("tiers", TIERED_FORMATS),
            ("recipe_options", ["lhotse"]),
        ):
            if getattr(self, key) and self.format not in formats:
                raise ValueError(f"`{key}` needs `format: {'` or `'.join(formats)}`")
        try:
            "".encode(self.encoding)
        except LookupError:
            raise ValueError(f"`encoding: {self.encoding}` is unknown; try utf-8 or cp1250") from None
