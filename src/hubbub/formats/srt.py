"""SubRip subtitles."""

import textwrap
from collections.abc import Iterator, Sequence

from hubbub.text.normalise import join_words
from hubbub.transcript import Span, Transcript

LINE = 42
"""Characters in a line of a subtitle, which has two at most."""
CUE_SECONDS = 7.0
CUE_PAUSE = 0.7
"""Seconds between two words that start a new subtitle."""


def as_srt(transcripts: Sequence[Transcript], first: int = 1) -> str:
    cues = sorted((cue for each in transcripts for cue in _cues(each.words)), key=lambda cue: cue[0].start)
    return "".join(
        f"{number}\n{_clock(cue[0].start)} --> {_clock(cue[-1].end)}\n{'\n'.join(_lines(cue))}\n\n"
        for number, cue in enumerate(cues, first)
    )


def _cues(words: Sequence[Span]) -> Iterator[list[Span]]:
    cue: list[Span] = []
    for word in words:
        if cue and (
            word.start - cue[-1].end > CUE_PAUSE
            or word.end - cue[0].start > CUE_SECONDS
            or len(_lines([*cue, word])) > 2
        ):
            yield cue
            cue = []
        cue.append(word)
    if cue:
        yield cue


def _lines(words: Sequence[Span]) -> list[str]:
    """Players read `<…>` and `{…}` as styling."""
    text = join_words([word.label for word in words]).translate(str.maketrans("<>{}", "‹›()"))
    return textwrap.wrap(text, LINE, break_long_words=False, break_on_hyphens=False)


def _clock(seconds: float) -> str:
    whole, milliseconds = divmod(round(seconds * 1000), 1000)
    return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02},{milliseconds:03}"
