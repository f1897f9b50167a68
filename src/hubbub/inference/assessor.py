"""Assessing the pronunciation of prompts."""

from collections.abc import Sequence
from dataclasses import replace

from hubbub.acoustic.phones import UNKNOWN
from hubbub.adapt.affine import apply
from hubbub.assessment.gop import GopScorer, PhoneLikelihoods, PromptWord
from hubbub.assessment.verdicts import Assessment, PhoneVerdict
from hubbub.fillers.graphs import Filler
from hubbub.fillers.models import with_phone_loop
from hubbub.inference.adaptation import adapt_to_transcripts
from hubbub.inference.annotation import Annotation
from hubbub.inference.segmentation import Segments
from hubbub.inference.system import TrainedSystem
from hubbub.search.align import CAREFUL_BEAMS, Aligner
from hubbub.search.compose import LexiconFst, PhoneSequences
from hubbub.search.graphs import PAUSE_COST
from hubbub.transcript import Span
from hubbub.workers import Workers

LONGEST = 300.0
"""Seconds. A prompt is aligned in one search."""
EXTRA = Filler("phones", 6.0)
"""A sound that the prompt lacks."""
EVENT_COST = 3.0

type Prompts = Sequence[Sequence[PromptWord]]


class Assessor:
    def __init__(self, system: TrainedSystem, workers: Workers) -> None:
        model = replace(with_phone_loop(system.acoustic), groups={})
        self._system = TrainedSystem(system.extractor, model, replace(system.decoding, mllr=False))
        self._workers = workers
        self.scorer = GopScorer(model.hmms)

    def __call__(self, segments: Segments, prompts: Prompts) -> list[PhoneLikelihoods | None]:
        """None for an utterance that does not align. Speakers are first adapted to, with their prompts."""
        whole = segments.joined()
        spoken = [prompts[n] for n in whole.utterance]
        aligner = self._aligner(whole, spoken, [])
        speech = adapt_to_transcripts(self._system, whole.features, aligner, self._workers)
        aligner = self._aligner(whole, spoken, EXTRA.sequences(self._system.acoustic.hmms.phones))

        def measure(n: int) -> PhoneLikelihoods | None:
            observations, gmm = speech.scored(n)
            if not (path := aligner.best_path(n, observations, gmm)):
                return None
            transform = speech.transform(n)
            frames = apply(transform.affine[0], speech.features[n])
            return self.scorer(spoken[n], path.alignment, frames, gmm, whole.clock(n), transform.has_fmllr)

        found = whole.by_utterance(self._workers.map(measure, range(len(whole))))
        return [next(iter(each), None) for each in found]

    def _aligner(self, whole: Segments, prompts: Prompts, extras: PhoneSequences) -> Aligner:
        hmms = self._system.acoustic.hmms
        distinct = dict.fromkeys(word.pronunciations for prompt in prompts for word in prompt)
        labels = {pronunciations: label for label, pronunciations in enumerate(distinct, 1)}
        words = [[(hmms.phones.spell(phones), 0.0) for phones in each or [(UNKNOWN,)]] for each in labels]
        pause = [
            ([1], PAUSE_COST),
            *(([event], EVENT_COST) for event in hmms.phones.events.values()),
            *extras,
        ]
        transcripts = [[labels[word.pronunciations] for word in prompt] for prompt in prompts]
        lexicon_fst = LexiconFst.of([*words, pause])
        return Aligner(transcripts, whole.features.bounds, lexicon_fst, hmms, self._workers, CAREFUL_BEAMS)


def annotate_assessment(assessment: Assessment) -> Annotation:
    def rounded(phone: PhoneVerdict) -> PhoneVerdict:
        return replace(phone, gop=round(phone.gop, 2) + 0.0, score=phone.score and round(phone.score, 2))

    def score(phone: PhoneVerdict) -> float:
        return phone.gop if phone.score is None else phone.score

    words = [replace(word, phones=tuple(map(rounded, word.phones))) for word in assessment.words]
    return Annotation(
        words=[Span(w.word, w.start, w.end, w.score) for w in words],
        phones=[Span(p.phone, p.start, p.end, score(p)) for word in words for p in word.phones],
        doubts=[Span(f"extra sound: {label}", start, end) for label, start, end in assessment.extras],
        verdicts=words,
    )
