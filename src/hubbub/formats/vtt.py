"""WebVTT subtitles, with a voice tag for each of several speakers."""

import html
from collections.abc import Sequence

from hubbub.formats.subtitles import Cue, cues_of, timestamp
from hubbub.transcript import Transcript

HEADER = "WEBVTT\n\n"


def as_vtt(transcripts: Sequence[Transcript], header: str = HEADER) -> str:
    return header + "".join(map(_block, sorted(cues_of(transcripts))))


def _block(cue: Cue) -> str:
    voice = f"<v {html.escape(' '.join(cue.speaker.split()), quote=False)}>" if cue.speaker else ""
    text = html.escape("\n".join(cue.lines), quote=False)
    return f"{timestamp(cue.start, '.')} --> {timestamp(cue.end, '.')}\n{voice}{text}\n\n"
