"""A system: a front end, a training recipe and a way to decode."""

from dataclasses import replace

from hubbub.backgrounds.settings import Backgrounds
from hubbub.conditions.settings import CLEAN
from hubbub.frontend.settings import Frontend
from hubbub.lang.settings import Lm
from hubbub.options import options
from hubbub.recognition.settings import Decoding
from hubbub.training.settings import Training


@options
class System:
    """One recogniser to train and test on every corpus."""

    frontend: Frontend = Frontend()
    """How audio becomes features."""
    train: Training = Training()
    """How the acoustic model is trained."""
    decode: Decoding = Decoding()
    """How test speech is recognised."""
    lm: Lm | None = None
    """A language model in place of the corpus's `lm`."""
    rescore_lm: Lm | None = None
    """A language model in place of the corpus's `rescore_lm`."""
    backgrounds: Backgrounds | None = None
    """Follow changing backgrounds. `{}` takes the defaults."""
    matched: bool = False
    """When tested in a condition other than `clean`, train in that condition in place of the one named."""

    def __post_init__(self) -> None:
        if self.backgrounds and self.backgrounds.adaptive:
            if self.train.stage != "sat":
                raise ValueError("`backgrounds.adaptive` needs `train.stage: sat`")
            if self.backgrounds.condition not in (None, self.train.condition):
                raise ValueError(
                    "with `adaptive`, `backgrounds.condition` must be the same as `train.condition`"
                )

    def for_test_in(self, condition: str) -> "System":
        """With `matched` carried out."""
        if not self.matched or condition == CLEAN:
            return self
        train = self.train if self.train.condition == CLEAN else replace(self.train, condition=condition)
        following = self.backgrounds
        if following and following.condition not in (None, CLEAN):
            following = replace(following, condition=condition)
        return replace(self, train=train, backgrounds=following)
