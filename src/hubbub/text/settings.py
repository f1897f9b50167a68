"""Options for turning written text into words."""

from dataclasses import field
from typing import Literal

from hubbub.options import options


@options
class TextSettings:
    """The one normalisation of transcripts, lexicon, language model and keywords."""

    case: Literal["lower", "turkic", "keep"] = "lower"
    """`lower` folds capitals; `turkic` also pairs I with ı and İ with i; `keep` suits a spelling in
    which case tells sounds apart."""
    punctuation: Literal["remove", "keep"] = "remove"
    """`remove` spares event tags, numerals, and apostrophes and hyphens inside words. With `keep`, only
    white space parts words."""
    letters: str = ""
    """Punctuation marks that are letters in this language, such as `"':"` for glottal stop and length."""
    replace: dict[str, str] = field(default_factory=dict)
    """Whole words to respell after normalising, such as `{"2": two, ok: okay}`."""
