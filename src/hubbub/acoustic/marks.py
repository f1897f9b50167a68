"""The words, phones and events that one utterance's alignment passes through."""

from collections.abc import Iterator, Sequence

import numpy as np

from hubbub.acoustic.hmm import Hmms
from hubbub.acoustic.phones import Phone
from hubbub.arrays import Ints
from hubbub.corpus.utterance import Mark
from hubbub.frontend.settings import FRAME_SECONDS


def phone_spans(alignment: Ints, hmms: Hmms) -> Iterator[tuple[Phone, float, float]]:
    """With their start and end in seconds."""
    starts = np.flatnonzero(hmms.opens_phone[alignment])
    times = (np.append(starts, len(alignment)) * FRAME_SECONDS).tolist()
    return zip(
        map(hmms.phones.__getitem__, hmms.phone[alignment[starts]].tolist()), times, times[1:], strict=False
    )


def word_marks(alignment: Ints, hmms: Hmms, words: Sequence[str]) -> list[Mark]:
    """None at all if the utterance did not align."""
    spans = list(phone_spans(alignment, hmms))
    starts = [start for phone, start, _ in spans if phone.position in ("B", "S")]
    ends = [end for phone, _, end in spans if phone.position in ("E", "S")]
    return list(map(Mark, words, starts, ends))


def phone_marks(alignment: Ints, hmms: Hmms) -> list[Mark]:
    """Those inside words."""
    return [
        Mark(phone.name, start, end) for phone, start, end in phone_spans(alignment, hmms) if phone.position
    ]


def event_marks(alignment: Ints, hmms: Hmms) -> list[Mark]:
    return [
        Mark(phone.name, start, end) for phone, start, end in phone_spans(alignment, hmms) if phone.is_event
    ]


def frames_of(mark: Mark) -> slice:
    return slice(round(mark.start / FRAME_SECONDS), round(mark.end / FRAME_SECONDS))
