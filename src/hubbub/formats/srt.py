"""SubRip subtitles."""

from collections.abc import Sequence

from hubbub.formats.subtitles import cues_of, timestamp
from hubbub.transcript import Transcript

_NO_STYLING = str.maketrans("<>{}", "‹›()")  # Players read `<…>` and `{…}` as styling.


def as_srt(transcripts: Sequence[Transcript], first: int = 1) -> str:
    return "".join(
        f"{number}\n{timestamp(cue.start, ',')} --> {timestamp(cue.end, ',')}\n"
        f"{'\n'.join(cue.lines).translate(_NO_STYLING)}\n\n"
        for number, cue in enumerate(sorted(cues_of(transcripts, labelled=True)), first)
    )
