"""A system: a front end, a training recipe and a way to decode."""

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
