"""Options of conditions."""

from dataclasses import field, replace
from pathlib import Path
from typing import Annotated, Self

from annotated_types import Ge, Gt, Le, Lt, MinLen

from hubbub.corpus.settings import Subsets
from hubbub.lang.settings import Keywords
from hubbub.options import Count, Share, options

CLEAN = "clean"
"""The condition that leaves the audio as it is, and the background where there is none."""

Decibels = Annotated[float, Ge(-30), Le(80)]
Seconds = Annotated[float, Ge(0.1), Le(600)]


@options
class Sounds:
    """Folders of clips for conditions to draw on, by class. Train, dev and test get different clips."""

    backgrounds: dict[str, Path] = field(default_factory=dict)
    """Sounds to lay under speech, such as `{music: clips/music}`."""
    events: dict[str, Path] = field(default_factory=dict)
    """Sounds to splice between words, such as `{breath: clips/breath}`."""

    rooms: Path | None = None
    """A folder of room responses for `distant`. Each split gets its own, or else synthetic ones."""

    def __post_init__(self) -> None:
        if self.rooms and not self.rooms.is_dir():
            raise ValueError(f"there is no folder {self.rooms} for `rooms`")
        for name, folder in (*self.backgrounds.items(), *self.events.items()):
            if name == CLEAN or not name.replace("_", "").replace("-", "").isalnum() or name != name.lower():
                raise ValueError(
                    f"`{name}` cannot name a class: use small letters, digits and _, and not {CLEAN}"
                )
            if not folder.is_dir():
                raise ValueError(f"there is no folder {folder} for `{name}`")


@options
class Addition:
    """Sounds of some classes, added to speech."""

    classes: tuple[str, ...] = ()
    """The classes of `sounds` to draw on. By default all."""
    first: Count | None = None
    """Draw only on this many of the first classes."""

    def chosen(self, sounds: dict[str, Path]) -> dict[str, Path]:
        return {name: sounds[name] for name in (self.classes or tuple(sounds))[: self.first]}

    def of_any_class(self) -> Self:
        return replace(self, classes=(), first=None)


@options
class Bursts(Addition):
    """Backgrounds that come and go, whatever the speech does."""

    share: Annotated[float, Gt(0), Le(1)] = 0.5
    """The share of the time that has a background."""
    seconds: tuple[Seconds, Seconds] = (1.0, 3.0)
    """The shortest and the longest burst."""
    below: tuple[Decibels, Decibels] = (5.0, 15.0)
    """The least and the most by which a burst lies below the utterance, in dB."""


@options
class Splices(Addition):
    """Events spliced in between words, over the recording's own noise, and tagged in the transcript."""

    every: Seconds = 3.0
    """The mean seconds of speech for each event."""
    below: tuple[Decibels, Decibels] = (0.0, 15.0)
    """The least and the most by which an event lies below the utterance, in dB."""
    filled_pauses: bool = True
    """Add synthesised filled pauses, unless `sounds.events` has a class `filled_pause`."""
    coarse: tuple[str, ...] = ()
    """Classes that share one tag, as a hasty annotator would write them."""
    false_marks: Annotated[float, Ge(0), Lt(0.9)] = 0.0
    """The share of the tags that stand where no event was spliced in."""


@options
class Isolation(Keywords):
    """Single words, cut out by one fixed alignment. Every system decodes them with one word an utterance."""

    frequent: Annotated[int, Ge(1), Le(5000)] = 100
    """How many of the most frequent training words to take."""
    phones: Count = 3
    """The phones that the shortest pronunciation of such a word must have."""
    tokens: Count = 2000
    """How many to cut out of each split, at most."""


@options
class Disfluencies:
    """A scrap of the same speaker's speech, right before the first word or right after the last."""

    seconds: tuple[Seconds, Seconds] = (0.1, 0.4)
    """The shortest and the longest."""


@options
class Car:
    """Steady low-pass noise."""

    snr: Annotated[tuple[Decibels, ...], MinLen(1)] = (20.0, 10.0, 5.0)
    """Each utterance gets one of these signal-to-noise ratios, in dB."""
    whine: Share = 0.3
    """The share of the utterances that also get a tone at 7.5 kHz."""
    close_gain: Decibels = 0.0
    """By how many dB the ratio is higher in the utterances that are not `distant`, as it is at a
    close-talking microphone."""


@options
class Condition:
    """A part of the corpus, or a simulated change to its audio. The keys act in this order."""

    select: Subsets = Subsets()
    """The part of each split to use, by metadata such as the microphone."""
    words: Isolation | None = None
    """Cut out isolated words. `{}` takes the defaults."""

    events: Splices | None = None
    """Splice in events. `{}` takes the defaults."""
    disfluencies: Disfluencies | None = None
    """Add false starts and afterthoughts. `{}` takes the defaults."""
    distant: Share = 0.0
    """The share of the utterances that get the reverberation of a room."""
    backgrounds: Bursts | None = None
    """Lay backgrounds under the speech and any events. `{}` takes the defaults."""
    car: Car | None = None
    """Add a car's noise. `{}` takes the defaults."""
    peak: tuple[Annotated[float, Ge(-60), Le(0)], Annotated[float, Ge(-60), Le(0)]] | None = None
    """Spread the utterances' peak levels evenly between these two, in dB below full scale."""
    gain: Annotated[float, Ge(-60), Le(60)] | None = None
    """Change the level by this many dB. The audio is then rounded to 16 bits, as in every condition."""
    train_as: str | None = None
    """Another condition, which takes this one's place for the training audio."""
    seed: Annotated[int, Ge(0)] = 0
    """Another seed gives other places, levels and clips."""
    tested: bool = True
    """Whether systems are tested in this condition. If not, it serves only for training."""

    def __post_init__(self) -> None:
        if not self.changes_audio and self.select == Subsets():
            raise ValueError("a condition must change something, as `events: {}` or `backgrounds: {}` do")

    @property
    def needs_word_times(self) -> bool:
        return bool(self.words or self.events or self.disfluencies)

    @property
    def changes_audio(self) -> bool:
        return (
            bool(self.needs_word_times or self.distant or self.backgrounds or self.car or self.peak)
            or self.gain is not None
        )

    @property
    def for_audio(self) -> "Condition":
        """The options that shape the audio, once its sounds are chosen."""
        return replace(
            self,
            events=self.events and self.events.of_any_class(),
            backgrounds=self.backgrounds and self.backgrounds.of_any_class(),
            tested=True,
            train_as=None,
        )

    def sounds_from(self, sounds: Sounds) -> Sounds:
        """The sounds that it draws on. Raises ValueError if some are missing."""
        chosen = {}
        for kind in ("events", "backgrounds"):
            if addition := getattr(self, kind):
                offered = getattr(sounds, kind)
                if not offered or set(addition.classes) - offered.keys():
                    lacking = ", ".join(sorted(set(addition.classes) - offered.keys())) or "a class"
                    raise ValueError(f"needs a folder of clips for {lacking} under `sounds.{kind}`")
                chosen[kind] = addition.chosen(offered)
        return Sounds(**chosen, rooms=sounds.rooms if self.distant else None)
