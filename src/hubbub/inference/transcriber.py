"""Transcribing with a stored model: the words that a run's tables count, with their phones."""

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from hubbub.acoustic.marks import frames_of, word_marks
from hubbub.arrays import Floats, Ints
from hubbub.events.bouts import join_bouts
from hubbub.inference.adaptation import AdaptedSpeech
from hubbub.inference.aligner import make_aligner
from hubbub.inference.annotation import Annotation
from hubbub.inference.diagnostics import whole_span
from hubbub.inference.recogniser import DecodedSegment, Recogniser
from hubbub.inference.segmentation import Segments
from hubbub.inference.settings import USUAL_WEIGHT
from hubbub.inference.stored import Language
from hubbub.inference.system import TrainedSystem
from hubbub.inference.words import WordDecoder, as_span
from hubbub.kaldi.lattice import Place, read_lattices, rescore, write_lattice
from hubbub.scoring.confidence import Calibration
from hubbub.scoring.tuning import Weights
from hubbub.workers import Workers

NOT_DECODED = "not decoded"


class Transcriber:
    def __init__(
        self, language: Language, system: TrainedSystem, calibration: Calibration | None, workers: Workers
    ) -> None:
        """`system` is the model's, or a form of it for audio at a lower rate."""
        self._language = language
        self._calibration = calibration
        self._system = system
        self.weights = Weights(system.decoding.lm_weight or USUAL_WEIGHT, system.decoding.word_penalty or 0)
        self.recogniser = Recogniser(system, language.graph, workers)
        self.decoder = WordDecoder(system.acoustic.hmms, language.vocabulary)

    def __call__(self, segments: Segments) -> list[list[Annotation]]:
        """For each utterance, segment by segment."""
        clocks = list(map(segments.clock, range(len(segments))))
        return segments.by_utterance(self.transcribe(self.recogniser.adapt(segments.features), clocks))

    def with_speakers(self, segments: Segments) -> Iterator[list[Annotation]]:
        """The same for segments that lie speaker by speaker, in the order in which those first speak."""
        speakers = segments.features.speakers
        for utterance, annotations in enumerate(self(segments)):
            numbers = segments.of(utterance)
            yield [
                annotations[n - numbers.start].spoken_by(
                    f"speaker{speakers[n] - speakers[numbers.start] + 1}"
                )
                for n in sorted(numbers, key=lambda n: segments.frame_numbers(n)[0])
            ]

    def transcribe(self, speech: AdaptedSpeech, clocks: Sequence[Floats]) -> Iterator[Annotation]:
        for n, decoded in enumerate(self.lattices(speech)):
            if decoded:
                yield self._annotate(speech, n, decoded, clocks[n])
            else:
                failure = "a stretch of speech could not be decoded"
                yield Annotation(doubts=[whole_span(NOT_DECODED, clocks[n])], failure=failure)

    def _annotate(self, speech: AdaptedSpeech, n: int, decoded: DecodedSegment, clock: Floats) -> Annotation:
        words = self.decoder.decode(decoded.lattice, self.weights)
        labels = tuple(word.text for word in words)
        alignment = self.decoder.best_alignment(decoded.lattice, self.weights)
        if [labels] != self.decoder.best_words(decoded.lattice, [self.weights]):
            tokens = [token for word in words for token in word.tokens]
            alignment = self._realign(speech, n, alignment, decoded.timeline, tokens)
        annotation = Annotation.of_path(
            self._system, alignment, decoded.timeline, labels, clock, speech.frames(n)
        )
        # A segment that ends in the middle of a word has only the lattice's times.
        in_lattice = [as_span(word, float(clock[0])) for word in words]
        spans = annotation.words if len(annotation.words) == len(words) else in_lattice
        confidences = (
            self._calibration(in_lattice) if self._calibration else [word.posterior for word in words]
        )
        scores = (round(float(confidence), 3) for confidence in confidences)
        scored = [span._replace(score=score) for span, score in zip(spans, scores, strict=True)]
        return replace(annotation, words=scored, events=join_bouts(annotation.events))

    def lattices(self, speech: AdaptedSpeech) -> Iterator[DecodedSegment | None]:
        """Rescored, if the model has a larger language model."""
        lattices = self.recogniser.lattices(speech)
        if not (grammars := self._language.grammars):
            yield from lattices
            return
        with tempfile.TemporaryDirectory() as folder:
            before = Path(folder, "before")
            after = Path(folder, "after")
            timelines = {}
            with before.open("wb") as archive:
                for n, decoded in enumerate(lattices):
                    if decoded:
                        write_lattice(Place(n), decoded.lattice, archive)
                        timelines[n] = decoded.timeline
            old_grammar, new_grammar = grammars
            rescore(before, old_grammar, new_grammar, self._system.decoding.acoustic_scale, after)
            reached = 0
            for (n, _), lattice in read_lattices(after):
                yield from [None] * (n - reached)
                yield DecodedSegment(lattice, timelines[n])
                reached = n + 1
            yield from [None] * (len(speech.features) - reached)

    def _realign(
        self, speech: AdaptedSpeech, n: int, best: Ints, timeline: Ints, tokens: Sequence[str]
    ) -> Ints:
        """Phones for words that are not those of the `best` path. Its fillers at either end stay."""
        hmms = self._system.acoustic.hmms
        is_filler = np.array([False, *(bool(p.kind) and not p.position for p in hmms.phones.phones)])
        fillers = np.flatnonzero(is_filler[hmms.phone[best]])
        first_word = word_marks(best, hmms, [""])
        middle = frames_of(first_word[0]).start if first_word else len(best)
        first = fillers[fillers < middle].max(initial=-1) + 1 if first_word else 0
        end = fillers[fillers >= middle].min(initial=len(best))
        observations, gmm = speech.scored(n)
        aligner = make_aligner(
            self._system, [tokens], np.array([first, end]), self._language.units(), Workers()
        )
        path = aligner.best_path(0, observations.along(timeline).part(slice(first, end)), gmm)
        return np.concatenate([best[:first], path.alignment, best[end:]]) if path else np.zeros_like(best)
