"""Dividing utterances into the cues of subtitles, for SRT and WebVTT."""

import textwrap
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hubbub.text.normalise import join_words
from hubbub.transcript import Span, Transcript, utterances_of

LINE = 42
"""Characters in a line of a subtitle, which has two at most."""
CUE_SECONDS = 7.0


class Cue(NamedTuple):
    start: float
    end: float
    speaker: str
    """Empty unless the recording has several."""
    lines: list[str]


def cues_of(transcripts: Sequence[Transcript], *, labelled: bool = False) -> Iterator[Cue]:
    """None spans two utterances. If `labelled`, the first cue of a turn starts with its speaker's name."""
    utterances = utterances_of(transcripts)
    several = len({utterance.speaker for utterance in utterances}) > 1
    previous = ""
    for utterance in utterances:
        speaker = utterance.speaker if several else ""
        label = f"{speaker}: " if labelled and speaker not in ("", previous) else ""
        previous = speaker
        words: list[Span] = []
        for word in utterance.words:
            if words and (word.end - words[0].start > CUE_SECONDS or len(_lines(label, [*words, word])) > 2):
                yield Cue(words[0].start, words[-1].end, speaker, _lines(label, words))
                label = ""
                words = []
            words.append(word)
        yield Cue(words[0].start, words[-1].end, speaker, _lines(label, words))


def timestamp(seconds: float, decimal_mark: str) -> str:
    whole, milliseconds = divmod(round(seconds * 1000), 1000)
    return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}{decimal_mark}{milliseconds:03}"


def _lines(label: str, words: Sequence[Span]) -> list[str]:
    text = label + join_words([word.label for word in words])
    return textwrap.wrap(text, LINE, break_long_words=False, break_on_hyphens=False)
