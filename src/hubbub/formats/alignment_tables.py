"""The tables of an aligned corpus."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from hubbub.files import write_text
from hubbub.formats.tsv import Value, write_tsv
from hubbub.lang.lexicon import format_guesses
from hubbub.transcript import Span, Transcript

PHONES = "phones.tsv"
DOUBTFUL = "doubtful.tsv"
GUESSED = "guessed.txt"
FILES = (PHONES, DOUBTFUL, GUESSED)
_PLACE = ("file", "speaker", "utterance")


class AlignmentTables:
    def __init__(self) -> None:
        self._transcripts: list[Transcript] = []

    def add(self, transcript: Transcript) -> Transcript:
        self._transcripts.append(replace(transcript, events=(), background=()))
        return transcript

    @property
    def diagnostics(self) -> list[tuple[Transcript, Span]]:
        """Each place that needs a look, and each utterance that failed."""
        return [
            (each, diagnostic)
            for each in self._transcripts
            for diagnostic in ([Span(each.failure, each.start, each.end)] if each.failure else each.doubts)
        ]

    @property
    def summary(self) -> str:
        done = [each for each in self._transcripts if not each.failure]
        doubtful = sum(bool(each.doubts) for each in done)
        return f"{len(done):,} of {len(self._transcripts):,} utterances, {doubtful:,} of them with doubts"

    def write(self, folder: Path) -> None:
        header = [*_PLACE, "word_number", "word", "phone", "start", "end", "duration", "doubtful"]
        write_tsv(folder / PHONES, header, (row for each in self._transcripts for row in _phones(each)))
        rows = (
            [*_place(each), f"{diagnostic.start:.3f}", f"{diagnostic.end:.3f}", diagnostic.label]
            for each, diagnostic in self.diagnostics
        )
        write_tsv(folder / DOUBTFUL, [*_PLACE, "start", "end", "cause"], rows)
        guessed = {word: phones for each in self._transcripts for word, phones in each.guessed.items()}
        write_text(folder / GUESSED, format_guesses(guessed))


def _place(transcript: Transcript) -> list[str]:
    return [str(transcript.path), transcript.speaker, transcript.utterance]


def _phones(transcript: Transcript) -> Iterator[list[Value]]:
    place = _place(transcript)
    words = transcript.words
    starts = [word.start for word in transcript.words]
    ends = [word.end for word in words]
    doubtful = {
        n
        for diagnostic in transcript.doubts
        for n in range(bisect_right(ends, diagnostic.start), bisect_right(starts, diagnostic.end - 1e-4))
    }
    for phone in transcript.phones:
        n = bisect_right(starts, phone.start) - 1
        times = (f"{time:.3f}" for time in (phone.start, phone.end, phone.end - phone.start))
        yield [*place, str(n + 1), words[n].label, phone.label, *times, "yes" if n in doubtful else "no"]
