"""A system: a front end, a training recipe and a way to decode."""

from hubbub.training.settings import Training
from hubbub.frontend.settings import Frontend
from hubbub.options import options
from hubbub.recognition.settings import Decoding


@options
class System:
    """One recogniser to train and test on every corpus."""

    frontend: Frontend = Frontend()
    """How audio becomes features."""
    train: Training = Training()
    """How the acoustic model is trained."""
    decode: Decoding = Decoding()
    """How test speech is recognised."""
