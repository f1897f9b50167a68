"""Options of event models."""

from dataclasses import field
from typing import Literal

from hubbub.options import options

Tags = dict[str, tuple[str, ...]]
"""For each of a corpus's own tags, the classes that it may stand for."""


@options
class Events:
    """How the event tags in training transcripts are used. Without tags, none of this has any effect."""

    models: Literal["by_class", "one_class", "none"] = "by_class"
    """An HMM for each class, one for all events, or none: the tags are then ignored."""
    start: Literal["silence", "phone"] = "silence"
    """What each event's HMM starts from: silence, or a similar phone."""
    like: dict[str, str] = field(default_factory=dict)
    """For `start: phone`, a class's similar phone, such as `{breath: x}`, if it is not found unaided."""
    repair: bool = False
    """Let the alignment drop marks at which there is only silence."""
    add: bool = False
    """Let the alignment add events that nobody marked."""
