"""Options for turning written text into words."""

from collections.abc import Mapping
from dataclasses import field
from typing import Any, Literal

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
    """Punctuation marks that are letters in this language, such as `"':"` for glottal stop and length.
    `graphemes` pronounces them."""
    unspaced: Literal["auto", "characters", "words"] = "auto"
    """The words of a script without spaces, such as Chinese or Thai: its `characters`, or the `words` that
    spaces part. `auto` takes `words` if the transcripts have spaces between them."""
    replace: dict[str, str] = field(default_factory=dict)
    """Whole words to respell after normalising, such as `{"2": two, ok: okay}`."""
    version: Literal[1, 2] = 2
    """Of the rules. Version 1 drops tone letters, keeps invisible characters and pronounces no declared
    letter; a model that was stored without a version has it."""

    @classmethod
    def from_stored(cls, values: Mapping[str, Any]) -> "TextSettings":
        """A stored model's. One that lacks the later keys goes on as it was trained."""
        return cls(**{"unspaced": "words", "version": 1, **values})
