"""A stored model, and all that it does with new audio."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from hubbub.arrays import Floats
from hubbub.card import Card
from hubbub.corpus.settings import MAX_RATE, MIN_RATE
from hubbub.errors import InputError
from hubbub.inference.annotation import Annotation
from hubbub.inference.batch import Batch, Task, process
from hubbub.inference.diagnostics import NOT_ALIGNED, not_aligned
from hubbub.inference.recordings import Location, Recordings, SpeakerCount
from hubbub.inference.stored import Language, StoredModel
from hubbub.inference.transcriber import Transcriber
from hubbub.lang.lexicon import Lexicon
from hubbub.lang.settings import LexiconSettings
from hubbub.progress import ProgressReporter
from hubbub.transcript import Span, Transcript
from hubbub.workers import Workers

if TYPE_CHECKING:
    from hubbub.inference.added_words import AddedWords
    from hubbub.inference.pronouncer import Pronouncer

# Each task is imported when it is asked for, which keeps the answer to one short file quick.


class Model:
    """A method for one file raises `InputError` if it fails. Its `_all` form notes a `failure` instead."""

    def __init__(
        self,
        stored: StoredModel,
        workers: Workers,
        lexicon: Path | None,
        encoding: str,
        words: Location | Iterable[str] | None = None,
        progress: Callable[[str], object] | None = None,
    ) -> None:
        self._stored = stored
        self._workers = workers
        self._lexicon = lexicon
        self._encoding = encoding
        self._pronouncer = cache(self._make_pronouncer)
        self._progress = progress
        self._transcriber = cache(
            lambda system: Transcriber(self._language, system, stored.calibration, workers)
        )
        self._added = None if words is None else self._add(words)

    @classmethod
    def load(
        cls,
        folder: Location,
        *,
        lexicon: Location | None = None,
        words: Location | Iterable[str] | None = None,
        encoding: str = "utf-8",
        cores: int | None = None,
        progress: Callable[[str], object] | None = None,
    ) -> "Model":
        """`lexicon` is a file of your own pronunciations, for transcripts, keywords and prompts.

        `words` is a file of names and terms to recognise besides the model's own, or a list of its lines.
        `progress` is called with a line of text every ten seconds or so of work.
        """
        stored = StoredModel(Path(folder))
        return cls(stored, Workers.of(cores), Path(lexicon) if lexicon else None, encoding, words, progress)

    @property
    def card(self) -> Card:
        """The settings that it was made with."""
        return self._stored.card

    def transcribe(self, audio: Location, speakers: SpeakerCount | None = None) -> Transcript:
        """With `speakers`, a number or "auto", they are told apart."""
        return _only(self.transcribe_all(_one(audio, speakers=speakers)))

    def align(self, audio: Location, text: str) -> Transcript:
        return _only(self.align_all(_one(audio, text)))

    def spot(
        self, audio: Location, keywords: Sequence[str], threshold: float | None = None, *, quick: bool = False
    ) -> Transcript:
        """The hits are the transcript's `words`."""
        return _only(self.spot_all(_one(audio), keywords, threshold, quick=quick))

    def assess(self, audio: Location, prompt: str) -> Transcript:
        return _only(self.assess_all(_one(audio, prompt)))

    def stream(self, chunks: Iterable[bytes | Floats], rate: int | None = None) -> Iterator[Transcript]:
        """Chunks are mono: 16-bit little-endian bytes, or arrays. By default they have the model's rate."""
        from hubbub.inference.streaming import Stream

        if rate is not None and not MIN_RATE <= rate <= MAX_RATE:
            raise InputError(f"The sample rate must be {MIN_RATE} to {MAX_RATE} Hz, and is {rate}.")
        rate = rate or self.card.frontend.rate
        return Stream(self._transcriber(self._stored.at_rate(rate)), rate)(chunks)

    def transcribe_all(self, recordings: Recordings) -> Iterator[Transcript]:
        task = Task(lambda batch: self._transcriber(batch.system)(batch.segments))
        if count := recordings.speaker_count:
            from hubbub.inference.diarizer import diarize

            task = Task(
                lambda batch: self._transcriber(batch.system).with_speakers(batch.segments),
                diarize=lambda system, utterances, raw: diarize(
                    self._transcriber(system).recogniser, utterances, raw, None if count == "auto" else count
                ),
            )
        guessed = self._added.guessed if self._added else {}
        return (replace(found, recognised=True, guessed=guessed) for found in self._process(task, recordings))

    def align_all(self, recordings: Recordings) -> Iterator[Transcript]:
        from hubbub.inference.aligner import align

        pronounce = self._pronouncer_for(recordings)

        def annotate(batch: Batch) -> list[list[Annotation]]:
            transcripts = [utterance.words for utterance in batch.utterances]
            return align(batch.system, batch.segments, transcripts, pronounce(batch.words), self._workers)

        return self._with_words(Task(annotate), recordings)

    def assess_all(self, recordings: Recordings) -> Iterator[Transcript]:
        from hubbub.assessment.gop import make_prompt
        from hubbub.assessment.verdicts import PronunciationJudge
        from hubbub.inference.assessor import LONGEST, Assessor, annotate_assessment

        pronounce = self._pronouncer_for(recordings)
        raters = self._stored.raters
        assessor_of = cache(lambda system: Assessor(system, self._workers))

        def annotate(batch: Batch) -> Iterator[list[Annotation]]:
            lexicon = Lexicon({**self._stored.lexicon.entries, **pronounce(batch.words).entries})
            prompts = [make_prompt(utterance.words, lexicon) for utterance in batch.utterances]
            assessor = assessor_of(batch.system)
            judge = PronunciationJudge(assessor.scorer.sounds, lexicon, raters)
            for n, likelihoods in enumerate(assessor(batch.segments, prompts)):
                if likelihoods:
                    yield [annotate_assessment(judge(likelihoods, batch.states.get(n)))]
                else:
                    words = [word.word for word in prompts[n]]
                    clocks = map(batch.segments.clock, batch.segments.of(n))
                    yield [Annotation(doubts=not_aligned(words, clock)) for clock in clocks]

        return self._with_words(
            Task(annotate, LONGEST, keeps_states=bool(raters and raters.network)), recordings
        )

    def spot_all(
        self,
        recordings: Recordings,
        keywords: Sequence[str],
        threshold: float | None = None,
        *,
        quick: bool = False,
    ) -> Iterator[Transcript]:
        """A keyword is a word, a phrase, or phones between slashes. A higher `threshold` gives fewer hits.

        A `quick` search does not decode, and errs more.
        """
        from hubbub.inference.keyword_search import KeywordSearch
        from hubbub.lang.keywords import pronounce_keywords

        lexicon = pronounce_keywords(
            [keywords] if isinstance(keywords, str) else keywords, self._pronouncer(), self.card.text
        )
        search_of = cache(
            lambda system: KeywordSearch(self._stored, system, lexicon, threshold, self._workers, quick=quick)
        )

        def annotate(batch: Batch) -> Iterator[list[Annotation]]:
            for hits in search_of(batch.system)(batch.segments):
                yield [
                    Annotation([Span(hit.keyword, hit.start, hit.end, round(hit.score, 2)) for hit in hits])
                ]

        guessed = self._pronouncer().guesses(word for keyword in lexicon.entries for word in keyword.split())
        return (replace(found, guessed=guessed) for found in self._process(Task(annotate), recordings))

    def _process(self, task: Task, recordings: Recordings) -> Iterator[Transcript]:
        if recordings.speaker_count and not task.diarize:
            raise InputError("Only `transcribe` tells the speakers of a recording apart.")
        return process(task, self._stored, recordings, self._workers, ProgressReporter(self._progress))

    @property
    def _language(self) -> Language:
        return self._added.language if self._added else self._stored.language

    def _add(self, words: Location | Iterable[str]) -> "AddedWords":
        from hubbub.inference.added_words import AddedWords
        from hubbub.inference.word_list import read_word_list

        phones = self._stored.system.acoustic.hmms.phones
        listed = read_word_list(words, self._encoding, self.card.text, phones.knows)
        return AddedWords(self._stored, listed, self._pronouncer())

    def _make_pronouncer(
        self, config: LexiconSettings | None = None, encoding: str = "utf-8"
    ) -> "Pronouncer":
        """`config` and `encoding` are those of the recordings' corpus."""
        from hubbub.inference.pronouncer import Pronouncer

        pronouncer = Pronouncer(self._stored, [self._lexicon] if self._lexicon else [], self._encoding)
        for path in reversed(config.files if config else []):
            pronouncer.fall_back_on(path, encoding)
        return pronouncer

    def _pronouncer_for(self, recordings: Recordings) -> "Pronouncer":
        if not recordings.transcribed:
            raise InputError("These recordings have no transcripts. Use `Recordings.with_transcripts`.")
        return self._pronouncer(recordings.lexicon, recordings.settings.encoding)

    def _with_words(self, task: Task, recordings: Recordings) -> Iterator[Transcript]:
        pronouncer = self._pronouncer_for(recordings)
        for found in self._process(task, recordings):
            if not found.words and any(
                diagnostic.label.startswith(NOT_ALIGNED) for diagnostic in found.doubts
            ):
                yield replace(found, doubts=(), failure="the words could not be aligned with the audio")
            else:
                yield replace(found, guessed=pronouncer.guesses(word.label for word in found.words))


def _one(audio: Location, text: str | None = None, speakers: SpeakerCount | None = None) -> Recordings:
    if Path(audio).is_dir():
        raise InputError(f"{audio} is a folder. Give `Recordings` to the method that ends in `_all`.")
    return Recordings.find(audio, text=text, speakers="file" if speakers is None else speakers)


def _only(transcripts: Iterable[Transcript]) -> Transcript:
    [transcript] = transcripts
    if transcript.failure:
        raise InputError(f"{transcript.path}: {transcript.failure}.")
    return transcript
