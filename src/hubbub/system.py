"""A system: a front end, a training recipe and a way to decode."""

from dataclasses import field, replace
from pathlib import Path
from typing import Any, ClassVar, Literal

from hubbub.backgrounds.settings import Backgrounds
from hubbub.conditions.settings import CLEAN
from hubbub.fillers.settings import Fillers, Spotting
from hubbub.frontend.settings import Frontend, Rate
from hubbub.inference.settings import Decoding
from hubbub.lang.settings import LexiconSource, Lm, Stress
from hubbub.options import Presets, options
from hubbub.training.settings import Training

_ENCODER_SEARCH: dict[str, Any] = {
    "beam": 22.0,
    "max_active": 8000,
    "lattice_beam": 10.0,
    "search_weight": 40.0,
}


@options
class System:
    """One recogniser to train and test on every corpus."""

    PRESETS: ClassVar[Presets] = {
        "best": {"frontend": Frontend(encoder="openai/whisper-small"), "decode": Decoding(**_ENCODER_SEARCH)}
    }

    preset: Literal["best"] | None = field(default=None, compare=False)
    """Other defaults for the keys below. `best` is the most accurate, and downloads an encoder."""
    frontend: Frontend = Frontend()
    """How audio becomes features."""
    train: Training = Training()
    """How the acoustic model is trained."""
    decode: Decoding = Decoding()
    """How test speech is recognised."""
    lexicon: LexiconSource | None = None
    """A lexicon in place of the corpus's. If it is another, the corpus's `pronunciations`, `digraphs`,
    `rules` and `vowels` do not apply."""
    language: str | None = None
    """The language for `lexicon: espeak`, in place of the corpus's `language`."""
    lm: Lm | None = None
    """A language model in place of the corpus's `lm`."""
    rescore_lm: Lm | None = None
    """A language model in place of the corpus's `rescore_lm`."""
    backgrounds: Backgrounds | None = None
    """Follow changing backgrounds. `{}` takes the defaults."""
    fillers: Fillers | None = None
    """Let fillers take up speech before and after the words. `{}` takes the defaults."""
    spot: Spotting | None = None
    """Spot keywords. `{}` takes the defaults."""
    assess: bool = False
    """Score the pronunciation of each phone and word in dev and test."""
    stress: Stress = Stress()
    """Stressed vowels as units, or merged with unstressed ones."""
    test_rate: Rate | None = None
    """Test on audio at this rate, over the bands that it shares with an `ff` or `fbank` front end."""
    tested_in: tuple[str, ...] = ()
    """The conditions to test it in. By default `clean`, and all those of its config or study."""
    matched: bool = False
    """When tested in a condition other than `clean`, train in that condition in place of the one named."""
    hypotheses: Path | dict[str, Path] | None = None
    """Another recogniser's output, to score beside the other systems: a text, TRN or CTM file, or one for
    each corpus by name. Nothing is trained, so it goes with no other key."""

    def __post_init__(self) -> None:
        if self.hypotheses and replace(self, hypotheses=None) != System():
            raise ValueError("`hypotheses` goes with no other key, as nothing is trained or decoded")
        if self.test_rate and self.frontend.encoder:
            raise ValueError("`test_rate` cannot go with an `encoder`, whose features mix the bands")
        if self.test_rate and not self.train.start:
            if self.frontend.type not in ("ff", "fbank") or self.train.stage not in ("mono", "tri"):
                raise ValueError(
                    "`test_rate` needs an `ff` or `fbank` front end, and `train.stage` mono or tri"
                )
            if self.backgrounds:
                raise ValueError("`test_rate` cannot go with `backgrounds`, whose transforms mix the bands")
        if self.spot and self.tested_in and CLEAN not in self.tested_in:
            raise ValueError(f"`spot` needs `{CLEAN}` in `tested_in`")
        if self.backgrounds and self.backgrounds.adaptive:
            if self.train.stage != "sat":
                raise ValueError("`backgrounds.adaptive` needs `train.stage: sat`")
            if self.backgrounds.condition not in (None, self.train.condition):
                raise ValueError(
                    "with `adaptive`, `backgrounds.condition` must be the same as `train.condition`"
                )

    @property
    def needs_fillers(self) -> bool:
        """Whether they must be trained. A phone loop can be made from any model."""
        return bool(self.fillers or (self.spot and self.spot.filler == "syllables"))

    @property
    def for_first_alignment(self) -> "System":
        """The default recipe on the same speech, from which the network on top of an encoder learns."""
        train = replace(
            self.train,
            stage="sat",
            leaves=None,
            gaussians=None,
            gaussians_per_state=None,
            split_by=None,
            network=None,
        )
        return System(
            frontend=self.frontend.spectral,
            train=train,
            lexicon=self.lexicon,
            language=self.language,
            stress=self.stress,
        )

    def on_encoder(self, encoder: Path | str | None) -> "System":
        """With the search that suits one, where it sets none. One with a front end of its own stays."""
        if not encoder or self.frontend != Frontend() or self.hypotheses or self.train.start:
            return self
        usual = Decoding()
        search = {k: v for k, v in _ENCODER_SEARCH.items() if getattr(self.decode, k) == getattr(usual, k)}
        return replace(self, frontend=Frontend(encoder=encoder), decode=replace(self.decode, **search))

    def hypotheses_for(self, corpus: str) -> Path | None:
        return self.hypotheses.get(corpus) if isinstance(self.hypotheses, dict) else self.hypotheses

    def for_test_in(self, condition: str) -> "System":
        """With `matched` carried out."""
        if not self.matched or condition == CLEAN:
            return self
        train = self.train if self.train.condition == CLEAN else replace(self.train, condition=condition)
        tracking = self.backgrounds
        if tracking and tracking.condition not in (None, CLEAN):
            tracking = replace(tracking, condition=condition)
        return replace(self, train=train, backgrounds=tracking)
