"""How the field's formats name a recording, and place marks in it."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from hubbub.corpus.utterance import Mark, Utterance

type Marks = Sequence[Sequence[Mark]]
"""A list for each utterance, in seconds from its start."""
type Channel = tuple[str, str]
"""A file and a channel, as a CTM or RTTM line names them."""


def rttm_name(name: str) -> str:
    """RTTM and CTM have no quoting, so a space becomes `_`."""
    return "_".join(unicodedata.normalize("NFC", name).split())


def distinct_names(recordings: Iterable[str]) -> dict[str, str]:
    """A name for each that starts no comment. One that had to change into another's gains a digest."""
    names = {recording: re.sub("^;", "_", rttm_name(recording)) for recording in recordings}
    counts = Counter(names.values())
    return {
        recording: name if counts[name] == 1 or name == recording else f"{name}-{_digest(recording)}"
        for recording, name in names.items()
    }


def numbered(recording: str, channel: int | None) -> Channel:
    return recording, str((channel or 0) + 1)


def channels_of(utterances: Sequence[Utterance]) -> list[Channel]:
    """As any STM has them, so that sclite can score against it. Without one, channels count from 1."""
    names = distinct_names(u.recording for u in utterances)
    return [u.file_and_channel or numbered(names[u.recording], u.channel) for u in utterances]


def timed_fields(place: Channel, mark: Mark) -> str:
    file, channel = place
    return f"{rttm_name(file)} {channel} {mark.start:.3f} {mark.end - mark.start:.3f}"


def in_order(utterances: Sequence[Utterance], marks: Marks) -> Iterator[tuple[Channel, Mark, int, int]]:
    """Each mark in its recording's time, and where it is in `marks`, in the order that sclite demands."""
    places = channels_of(utterances)
    rows = sorted(
        (places[n], u.start + mark.start, n, m)
        for n, u in enumerate(utterances)
        for m, mark in enumerate(marks[n])
    )
    return ((place, in_recording(marks[n][m], utterances[n]), n, m) for place, _, n, m in rows)


def in_recording(mark: Mark, utterance: Utterance) -> Mark:
    return Mark(mark.label, utterance.start + mark.start, utterance.start + mark.end)


def file_name(recording: str) -> str:
    """An id that is no plain file name keeps its letters, and gains a digest that keeps it distinct."""
    plain = "".join(c if c.isalnum() or c in "-_ ." else "_" for c in recording).lstrip(".")[:60]
    return plain if plain == recording else f"{plain}-{_digest(recording)}"


def _digest(name: str) -> str:
    return hashlib.sha256(name.encode(errors="backslashreplace")).hexdigest()[:8]
