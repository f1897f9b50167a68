"""A stored model, and all that it does with new audio."""

import math
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from hubbub.api.doubts import NOT_ALIGNED
from hubbub.api.hearing import Heard
from hubbub.api.recognition import Recogniser
from hubbub.api.recordings import Location, Recordings
from hubbub.api.runner import Job, run
from hubbub.api.stored import Stored
from hubbub.api.tiers import Tiers
from hubbub.api.transcript import Transcript
from hubbub.arrays import Floats
from hubbub.card import Card
from hubbub.corpus.settings import MAX_RATE, MIN_RATE
from hubbub.errors import InputError
from hubbub.lang.lexicon import Lexicon
from hubbub.workers import Workers

if TYPE_CHECKING:
    from hubbub.api.pronouncing import Pronouncer

ENOUGH_SECONDS = 15.0
"""A transform learnt from less speech fits its own mistakes, and so hides keywords and wrong words."""

# Each job is imported when it is asked for, which keeps the answer to one short file quick.


class Model:
    """A method for one file raises `InputError` if it fails. Its `_all` form notes a `failure` instead."""

    def __init__(self, stored: Stored, lexicon: Path | None, encoding: str) -> None:
        self._stored, self._lexicon, self._encoding = stored, lexicon, encoding
        self._recognise = cache(Recogniser)

    @classmethod
    def load(
        cls,
        folder: Location,
        *,
        lexicon: Location | None = None,
        encoding: str = "utf-8",
        cores: int | None = None,
    ) -> "Model":
        """`lexicon` is a file of your own pronunciations, for transcripts, keywords and prompts."""
        stored = Stored.open(Path(folder), Workers(cores or os.process_cpu_count() or 1))
        return cls(stored, Path(lexicon) if lexicon else None, encoding)

    @property
    def card(self) -> Card:
        """The settings that it was made with."""
        return self._stored.card

    def transcribe(self, audio: Location) -> Transcript:
        return _only(self.transcribe_all(_one(audio)))

    def align(self, audio: Location, text: str) -> Transcript:
        return _only(self.align_all(_one(audio, text)))

    def spot(self, audio: Location, keywords: Sequence[str], threshold: float | None = None) -> Transcript:
        """The hits are the transcript's `words`."""
        return _only(self.spot_all(_one(audio), keywords, threshold))

    def assess(self, audio: Location, prompt: str) -> Transcript:
        return _only(self.assess_all(_one(audio, prompt)))

    def stream(self, chunks: Iterable[bytes | Floats], rate: int | None = None) -> Iterator[Transcript]:
        """Chunks are mono: 16-bit little-endian bytes, or arrays. By default they have the model's rate."""
        from hubbub.api.streaming import Stream

        if rate is not None and not MIN_RATE <= rate <= MAX_RATE:
            raise InputError(f"The sample rate must be {MIN_RATE} to {MAX_RATE} Hz, and is {rate}.")
        return Stream(self._stored, rate or self.card.frontend.rate)(chunks)

    def transcribe_all(self, recordings: Recordings) -> Iterator[Transcript]:
        return run(Job(lambda stored, heard: self._recognise(stored)(heard)), self._stored, recordings)

    def align_all(self, recordings: Recordings) -> Iterator[Transcript]:
        from hubbub.api.alignment import align

        return self._with_words(align, recordings)

    def assess_all(self, recordings: Recordings) -> Iterator[Transcript]:
        from hubbub.api.verdicts import LONGEST, assess

        return self._with_words(assess, recordings, LONGEST)

    def spot_all(
        self, recordings: Recordings, keywords: Sequence[str], threshold: float | None = None
    ) -> Iterator[Transcript]:
        """A keyword is a word, a phrase, or phones between slashes. A higher `threshold` gives fewer hits."""
        from hubbub.api.keywords import USUAL_THRESHOLD, spot, spotter_of
        from hubbub.lang.keywords import pronounce_keywords

        lines = [keywords] if isinstance(keywords, str) else keywords
        lexicon = pronounce_keywords(lines, self._pronounce, self.card.text)
        spotter = cache(lambda stored: spotter_of(stored, lexicon))
        least = next(
            each for each in (threshold, self.card.spot_threshold, USUAL_THRESHOLD) if each is not None
        )
        job = Job(lambda stored, heard: spot(spotter(stored), heard, least), adapt_from=ENOUGH_SECONDS)
        found = run(job, self._stored, recordings)
        guessed = self._guesses(word for keyword in lexicon.entries for word in keyword.split())
        return (replace(transcript, guessed=guessed) for transcript in found)

    @cached_property
    def _pronounce(self) -> "Pronouncer":
        from hubbub.api.pronouncing import Pronouncer

        return Pronouncer(self._stored, self._lexicon, self._encoding)

    def _guesses(self, words: Iterable[str]) -> dict[str, tuple[str, ...]]:
        return {word: self._pronounce.guessed[word] for word in words if word in self._pronounce.guessed}

    def _with_words(
        self,
        job: Callable[[Stored, Heard, Lexicon], Sequence[Sequence[Tiers]]],
        recordings: Recordings,
        longest: float = math.inf,
    ) -> Iterator[Transcript]:
        if not recordings.transcribed:
            raise InputError("These recordings have no transcripts. Use `Recordings.with_transcripts`.")
        pronounce = self._pronounce

        def pronounced(stored: Stored, heard: Heard) -> Sequence[Sequence[Tiers]]:
            return job(stored, heard, pronounce(word for own in heard.utterances for word in own.words))

        for found in run(Job(pronounced, longest, ENOUGH_SECONDS), self._stored, recordings):
            lost = not found.words and any(doubt.label.startswith(NOT_ALIGNED) for doubt in found.doubts)
            if lost:
                yield replace(found, doubts=(), failure="the words could not be aligned with the audio")
            else:
                yield replace(found, guessed=self._guesses(word.label for word in found.words))


def _one(audio: Location, text: str | None = None) -> Recordings:
    if Path(audio).is_dir():
        raise InputError(f"{audio} is a folder. Give `Recordings` to the method that ends in `_all`.")
    return Recordings.find(audio, text=text)


def _only(transcripts: Iterable[Transcript]) -> Transcript:
    [transcript] = transcripts
    if transcript.failure:
        raise InputError(f"{transcript.path}: {transcript.failure}.")
    return transcript
