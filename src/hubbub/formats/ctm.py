"""NIST's CTM: a line for each word."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from types import MappingProxyType

from hubbub.corpus.utterance import Mark, Utterance
from hubbub.files import write_text
from hubbub.formats.recording import Channel, Marks, in_order, numbered, rttm_name, timed_fields
from hubbub.transcript import Transcript


def write_ctm(
    utterances: Sequence[Utterance], marks: Marks, path: Path, confidences: Sequence[Sequence[float]] = ()
) -> None:
    lines = (
        ctm_line(place, mark, confidences[n][m] if confidences else None)
        for place, mark, n, m in in_order(utterances, marks)
    )
    write_text(path, "".join(lines))


def as_ctm(
    transcripts: Sequence[Transcript],
    recording: str,
    named: Mapping[str, Channel | None] = MappingProxyType({}),
) -> str:
    """`named` has the file and channel of the utterances to which their corpus gives some.

    Where speakers were told apart, a comment opens each utterance, and a word has the type and the speaker
    that NIST's Rich Transcription adds.
    """
    if any(each.is_diarized for each in transcripts):
        return "".join(line for each in transcripts for line in _by_utterance(each, recording))
    words = [
        (named.get(each.utterance) or numbered(recording, each.channel), word)
        for each in transcripts
        for word in each.words
    ]
    words.sort(key=lambda pair: (pair[0], pair[1].start))
    return "".join(
        ctm_line(place, Mark(word.label, word.start, word.end), word.score) for place, word in words
    )


def _by_utterance(transcript: Transcript, recording: str) -> Iterator[str]:
    place = numbered(recording, transcript.channel)
    for utterance in transcript.utterances:
        yield f";; {utterance.speaker} {utterance.start:.3f} {utterance.end:.3f}\n"
        for word in utterance.words:
            line = ctm_line(place, Mark(word.label, word.start, word.end), word.score)
            yield f"{line.rstrip()} lex {utterance.speaker}\n"


def ctm_line(place: Channel, mark: Mark, confidence: float | None) -> str:
    """The mark's times count from the recording's start."""
    last = "" if confidence is None else f" {confidence:.3f}"
    return f"{timed_fields(place, mark)} {rttm_name(mark.label)}{last}\n"
