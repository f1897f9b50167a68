"""Recognising speech as a run's `decode` and `score` steps do."""

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from hubbub.acoustic.segments import word_marks
from hubbub.api.forced import force
from hubbub.api.hearing import Heard
from hubbub.api.stored import Stored
from hubbub.api.tiers import Tiers, frames_of
from hubbub.api.transcript import Span
from hubbub.arrays import Floats, Ints
from hubbub.frontend.settings import FRAME_SECONDS
from hubbub.kaldi.lattice import (
    Lattice,
    Place,
    TimedWord,
    WordTimer,
    best_alignment,
    best_words,
    read_lattices,
    rescore,
    weighted,
    write_lattice,
)
from hubbub.recognition.passes import Decoder, Speech
from hubbub.recognition.settings import ACOUSTIC_SCALE


class Recogniser:
    def __init__(self, stored: Stored) -> None:
        self._stored, self._hmms = stored, stored.acoustic.hmms
        self._timer = WordTimer(self._hmms.transitions, self._hmms.phones.word_boundaries())

    @cached_property
    def decoder(self) -> Decoder:
        return self._stored.decoder(self._stored.graph)

    def __call__(self, heard: Heard) -> list[list[Tiers]]:
        """For each utterance, piece by piece."""
        found = dict(self.decode(self.decoder.adapt(heard.features), heard.clock))
        return [[found[n] for n in heard.pieces(own) if n in found] for own in range(len(heard.utterances))]

    def decode(self, speech: Speech, clock: Floats) -> Iterator[tuple[int, Tiers]]:
        """The words of least expected error in each piece that could be decoded."""
        settings, names = self._stored.card.decode, self._stored.vocabulary.words
        for piece, unweighted, views in self._lattices(speech):
            lattice = weighted(
                unweighted, settings.lm_weight or 1 / ACOUSTIC_SCALE, settings.word_penalty or 0
            )
            alignment, best, words = best_alignment(lattice), best_words(lattice), self._timer(lattice)
            labels, times = [names[word.word] for word in words], clock[speech.features.span(piece)]
            if [word.word for word in words] != best:
                alignment = self._realigned(speech, piece, alignment, views, labels)
            tiers = Tiers.along(self._stored, alignment, views, labels, times)
            spans = tiers.words if len(tiers.words) == len(words) else _roughly(labels, words, times)
            rated = (
                span._replace(score=round(w.confidence, 3)) for span, w in zip(spans, words, strict=True)
            )
            yield piece, replace(tiers, words=list(rated))

    def _lattices(self, speech: Speech) -> Iterator[tuple[int, Lattice, Ints]]:
        lattices = self.decoder.lattices(speech, self._stored.switch_cost)
        if not (grammars := self._stored.grammars):
            yield from lattices
            return
        with tempfile.TemporaryDirectory() as folder:
            before, after, timelines = Path(folder, "before"), Path(folder, "after"), {}
            with before.open("wb") as archive:
                for piece, lattice, timelines[piece] in lattices:
                    write_lattice(Place(piece), lattice, archive)
            if timelines:
                rescore(before, *grammars, ACOUSTIC_SCALE, after)
                yield from (
                    (piece, lattice, timelines[piece]) for (piece, _), lattice in read_lattices(after)
                )

    def _realigned(self, speech: Speech, piece: int, best: Ints, views: Ints, labels: Sequence[str]) -> Ints:
        """Phones for words that are not those of the `best` path. Its fillers at either end stay."""
        hmms = self._hmms
        is_filler = np.array([bool(p.kind) and not p.position for p in hmms.phones.phones])[
            hmms.phone[best] - 1
        ]
        middle = frames_of(marks[0]).start if (marks := word_marks(best, hmms, [""])) else 0
        first = np.flatnonzero(is_filler[:middle]).max(initial=-1) + 1
        end = (
            middle + np.flatnonzero(is_filler[middle:]).min(initial=len(best) - middle)
            if marks
            else len(best)
        )
        heard = speech.heard(piece).along(views)
        inner = heard._replace(frames=heard.frames[:, first:end], bonus=heard.bonus[first:end])
        gmm = self.decoder.mixtures(speech.voice(piece))
        found, _ = force(
            self._stored, [labels], self._stored.lexicon, [len(inner.bonus)], lambda _: inner, gmm
        )
        return np.concatenate([best[:first], found, best[end:]]) if found.any() else np.zeros_like(best)


def _roughly(labels: Sequence[str], words: Sequence[TimedWord], clock: Floats) -> list[Span]:
    """With the lattice's times, for a piece that ends in the middle of a word."""
    return [
        Span(label, *(round(float(clock[0]) + frame * FRAME_SECONDS, 3) for frame in (word.start, word.end)))
        for label, word in zip(labels, words, strict=True)
    ]
