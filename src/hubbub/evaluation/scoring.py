"""From a split's lattices to its score: its words, and any events, backgrounds and groups."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import islice
from pathlib import Path

from hubbub.acoustic.marks import event_marks
from hubbub.arrays import bounds_of
from hubbub.backgrounds.tracking import report_tracking
from hubbub.corpus.metadata import column_name
from hubbub.corpus.utterance import BACKGROUND, EVENT, WORD, Mark, Utterance
from hubbub.evaluation.decoding import DecodedSet
from hubbub.events.bouts import join_bouts
from hubbub.events.detection import score_detection
from hubbub.formats.ctm import write_ctm
from hubbub.formats.textgrid import write_textgrids
from hubbub.formats.tsv import write_tsv
from hubbub.frontend.settings import FRAME_SECONDS
from hubbub.inference.settings import Decoding
from hubbub.inference.words import WordDecoder
from hubbub.kaldi.lattice import read_lattices
from hubbub.scoring.characters import count_word_and_character_errors
from hubbub.scoring.confidence import Calibration
from hubbub.scoring.errors import ErrorCounts
from hubbub.scoring.sclite import count_errors
from hubbub.scoring.scored_set import HypothesisWord, ScoredSet, score
from hubbub.scoring.tuning import Weights, tune
from hubbub.transcript import Span

PENALTIES = (-4.0, -2.0, -1.0, 0.0, 1.0, 2.0, 4.0, 8.0)


@dataclass(frozen=True)
class SplitScorer:
    utterances: Sequence[Utterance]
    decoded: DecodedSet
    decoder: WordDecoder
    frame_offset: float
    folder: Path

    def tune(self, settings: Decoding) -> Weights:
        """The weights whose best paths make the fewest errors."""
        references = [utterance.words for utterance in self.utterances]
        speakers = [utterance.speaker for utterance in self.utterances]
        count = count_word_and_character_errors if self.decoder.has_pieces else count_errors
        return tune(
            references, self._best_words, settings.lm_weight, settings.word_penalty, speakers, count
        ).best

    def score(self, weights: Weights, metrics: Mapping[str, float], backgrounds: Sequence[str]) -> ScoredSet:
        words, events = self._hypotheses(weights)
        metrics = asdict(weights) | {"search_weight": self.decoded.search_weight} | dict(metrics)
        tiers = {}
        if self.decoder.hmms.phones.events:
            tiers[EVENT] = events
            metrics |= self._report_events(events)
        if backgrounds:
            bounds = bounds_of(self.decoded.lengths)
            tiers[BACKGROUND], figures = report_tracking(
                self.utterances, bounds, self.decoded.timeline, backgrounds, self.folder
            )
            metrics |= figures | {"switch_cost": self.decoded.switch_cost}
        if tiers:
            marks = [[Mark(word.label, word.start, word.end) for word in each] for each in words]
            write_textgrids(self.utterances, {WORD: marks, **tiers}, self.folder / "textgrids")
        by_id = {
            utterance.id: [
                HypothesisWord(word.label, word.start, word.end - word.start, word.score or 0)
                for word in each
            ]
            for utterance, each in zip(self.utterances, words, strict=True)
        }
        scored = score(
            self.utterances, by_id, self.decoded.seconds, metrics, self.folder, self.decoder.known_words
        )
        Calibration.fit(words, [each.alignment for each in scored.utterances]).save(self.folder)
        return scored

    def report_groups(self, column: str) -> dict[str, float]:
        """The group that was chosen for each speaker, beside the true one where the corpus gives it."""
        truth = {u.speaker: u.metadata.get(column_name(column), "") for u in self.utterances}
        rows = [(speaker, group, truth[speaker]) for speaker, group in self.decoded.groups.items()]
        write_tsv(self.folder / "groups.tsv", ("speaker", "chosen", "true"), rows)
        right = [chosen == true for _, chosen, true in rows if true]
        return {"choice_accuracy": 100 * sum(right) / len(right)} if right else {}

    def report_penalties(self, lm_weight: float) -> dict[str, float]:
        """The accuracy at each word penalty, and at 0 each kind of error, in percent."""
        hypotheses = self._best_words([Weights(lm_weight, penalty) for penalty in PENALTIES])
        pairs = [
            (u.words, words) for row in hypotheses for u, words in zip(self.utterances, row, strict=True)
        ]
        counts = iter(count_errors(pairs))
        rows = {}
        for penalty in PENALTIES:
            total = sum(islice(counts, len(self.utterances)), ErrorCounts())
            kinds = (total.words - total.errors, total.deleted, total.sub, total.ins)
            rows[penalty] = [100 * count / max(total.words, 1) for count in kinds]
        names = ("accuracy", "del", "sub", "ins")
        write_tsv(
            self.folder / "penalty_curve.tsv", ("word_penalty", *names), ((p, *r) for p, r in rows.items())
        )
        at_zero = {f"{name}_at_0": value for name, value in zip(names, rows[0], strict=True)}
        return at_zero | {f"accuracy_at_{penalty:g}": row[0] for penalty, row in rows.items()}

    def _best_words(self, grid: list[Weights]) -> list[list[tuple[str, ...]]]:
        return self.decoded.best_words(self.decoder, grid)

    def _hypotheses(self, weights: Weights) -> tuple[list[list[Span]], list[list[Mark]]]:
        """Each utterance's words, and the events on its best path."""
        words: list[list[Span]] = [[] for _ in self.utterances]
        events: list[list[Mark]] = [[] for _ in self.utterances]
        for place, lattice in read_lattices(self.decoded.lattices):
            offset = place.first_frame * FRAME_SECONDS + self.frame_offset
            words[place.utterance] += self.decoder.words(lattice, weights, offset)
            if self.decoder.hmms.phones.events:
                marks = event_marks(self.decoder.best_alignment(lattice, weights), self.decoder.hmms)
                events[place.utterance] += (
                    Mark(name, offset + start, offset + end) for name, start, end in join_bouts(marks)
                )
        return words, events

    def _report_events(self, events: list[list[Mark]]) -> dict[str, float]:
        write_ctm(self.utterances, events, self.folder / "events.ctm")
        spliced = [utterance.marks.get(EVENT, ()) for utterance in self.utterances]
        return score_detection(spliced, events) if any(spliced) else {}
