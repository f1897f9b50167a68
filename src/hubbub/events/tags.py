"""The event lexicon: from a transcript's tags to classes of events."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from hubbub.events.settings import Events, Tags
from hubbub.lang.vocabulary import UNKNOWN_WORD
from hubbub.text.normalise import is_event

FILLED_PAUSE = "filled_pause"
ONE_CLASS = "event"
_OR = "|"

type Choice = tuple[str, ...]
"""The classes that one mark may stand for."""
type Token = str | Choice


@dataclass(frozen=True)
class EventClass:
    states: int = 3
    """Of its HMM, and so its shortest duration in frames."""
    similar: tuple[str, ...] = ()
    """Phones that it may start from, as the usual phone sets write them."""
    tags: tuple[str, ...] = ()
    """What corpora call it, between their brackets."""
    stay: float = 0.75
    """Its self-loops' probability in training. A low one keeps a brief class off a long one's marks."""


CLASSES = {
    "breath": EventClass(
        8, ("f", "hh", "h", "x", "s"), ("br", "bre", "breathing", "inhale", "exhale", "sigh")
    ),
    "smack": EventClass(
        3, ("p", "t", "k", "b"), ("pl", "ls", "lipsmack", "lip_smack", "click", "tongue_click"), stay=0.05
    ),
    FILLED_PAUSE: EventClass(
        10, ("ah", "ə", "@", "er", "e", "a"), ("fil", "fp", "hes", "hesitation", "uh", "um", "er", "ah", "mm")
    ),
    "cough": EventClass(6, ("k", "hh", "h"), ("cg", "coughing", "throat", "throat_clear")),
    "laugh": EventClass(8, ("hh", "h", "a"), ("lg", "laughter", "laughs", "laughing")),
}
_USUAL: Tags = {
    **{tag: (name,) for name, kind in CLASSES.items() for tag in kind.tags},
    "spk": ("breath", "smack", "cough", "laugh"),  # SpeechDat's mark for any noise of the speaker's
    "sta": (),  # and for stationary noise, which is no event
    **dict.fromkeys(("s", "sil", "silence", "sp", "pause", "pau"), ()),
}


def tag_for(classes: Sequence[str]) -> str:
    """The tag that stands for any of `classes` in every corpus."""
    return f"[{_OR.join(classes)}]"


def is_mark(token: str) -> bool:
    """The unknown word is written as a tag, yet is speech."""
    return is_event(token) and token != UNKNOWN_WORD


def classes_of(tag: str) -> Choice:
    """By the names that corpora usually use. Any other tag names a class of its own."""
    inside = tag.strip("[]<>{}+/").lower()
    return _USUAL.get(inside, tuple(re.sub(r"\W", "_", name) for name in inside.split(_OR) if name))


def read_tags(words: Iterable[str], settings: Events) -> tuple[Token, ...]:
    """A transcript with each tag replaced by its classes, or left out if it has none."""
    tokens: list[Token] = []
    for word in words:
        if not is_mark(word):
            tokens.append(word)
        elif settings.models != "none" and (classes := classes_of(word)):
            tokens.append(classes if settings.models == "by_class" else (ONE_CLASS,))
    return tuple(tokens)


def split_at_words(tokens: Iterable[str]) -> tuple[list[str], list[list[str]]]:
    """The words, and the tags in each gap: before the first word, and after each."""
    words: list[str] = []
    gaps: list[list[str]] = [[]]
    for token in tokens:
        if is_mark(token):
            gaps[-1].append(token)
        else:
            words.append(token)
            gaps.append([])
    return words, gaps
