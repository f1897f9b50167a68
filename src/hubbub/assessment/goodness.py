"""Aligning a prompt, and letting every other phone compete for the frames of each of its phones."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hubbub.acoustic.model import AcousticModel
from hubbub.acoustic.phones import SPEECH_STATES, UNKNOWN, Phone
from hubbub.adapt.affine import apply
from hubbub.adapt.speaker import SpeakerAdapter
from hubbub.arrays import Floats, Ints
from hubbub.corpus.utterance import Mark
from hubbub.fillers.models import with_phone_loop
from hubbub.fillers.network import Filler
from hubbub.frontend.features import Features, batches
from hubbub.frontend.settings import FRAME_SECONDS
from hubbub.lang.stress import bare
from hubbub.search.align import CAREFUL_BEAMS, Aligner
from hubbub.search.chains import compete
from hubbub.search.substitute import Spellings, Ways
from hubbub.search.words import PAUSE_COST
from hubbub.workers import Workers

EXTRA = Filler("phones", 6.0)
"""A sound that the prompt lacks."""
EVENT_COST = 3.0


class Prompted(NamedTuple):
    word: str
    ways: tuple[tuple[str, ...], ...]
    """Its pronunciations, if it has any."""


@dataclass(frozen=True)
class Measured:
    """One utterance. The arrays have a row for each phone of its prompt that the model knows."""

    prompt: Sequence[Prompted]
    words: list[Mark]
    extras: list[Mark]
    phones: list[Mark]
    places: Ints
    """Among all the prompt's phones."""
    word: Ints
    sound: Ints
    """Its column in `rivals`."""
    frames: Ints
    own: Floats
    """The log-likelihood of its frames."""
    rivals: Floats
    """[phones, sounds]: the same under each sound in its place. Silence is the last."""
    free: Floats
    """The same under each frame's best state."""

    @property
    def margin(self) -> Floats:
        """By how much it beats the best other sound."""
        others = np.where(np.arange(self.rivals.shape[1]) == self.sound[:, None], -np.inf, self.rivals)
        return self.own - others.max(axis=1)  # type: ignore[no-any-return]

    @property
    def gop(self) -> Floats:
        """Witt and Young's goodness of pronunciation: the log-posterior of the phone, for each frame."""
        return (self.own - np.logaddexp(self.own, self.own - self.margin)) / self.frames


class Measurer:
    def __init__(self, model: AcousticModel, workers: Workers) -> None:
        self._model, self._workers = with_phone_loop(model), workers
        phones = self._model.hmms.phones
        self.sounds = [phones[unit].name for unit in phones.fillers("phones")]
        """The bare phones."""
        self._sound = np.array(
            [-1, *(self.sounds.index(bare(p.name)) if p.has_context else -1 for p in phones.phones)]
        )
        names = {bare(phone.name): phone.name for phone in phones.phones if phone.has_context}
        self._rivals = np.array(
            [[*(self._like(p, names[s]) for s in self.sounds), 1] for p in (phones[1], *phones.phones)]
        )

    def __call__(self, raw: Features, prompts: Sequence[Sequence[Prompted]]) -> list[Measured | None]:
        """None for an utterance that does not align. Each speaker is first adapted to, with the prompts."""
        model, features = self._model, raw.project(self._model.projection, self._workers)
        if model.unadapted:
            self._adapt(features, self._aligner(features, prompts, [])(features, model.unadapted))
        alignment = self._aligner(features, prompts, EXTRA.ways(model.hmms.phones))(features, model.gmm)
        parts = self._workers.map(
            lambda own: self._measure(features, alignment, prompts, own),
            batches(features.bounds, 200_000) or [range(len(features))],
        )
        return [measured for part in parts for measured in part]

    def _like(self, phone: Phone, other: str) -> int:
        """Another sound with this phone's position and, if it can have that, its stress."""
        stressed = (
            bare(other) + (phone.name.removeprefix(phone.root) or "1") if other[-1].isdigit() else other
        )
        return self._model.hmms.phones.number(stressed, phone.position) if phone.has_context else 1

    def _aligner(self, features: Features, prompts: Sequence[Sequence[Prompted]], extras: Ways) -> Aligner:
        phones = self._model.hmms.phones
        labels = {ways: n for n, ways in enumerate(dict.fromkeys(w.ways for own in prompts for w in own), 1)}
        words = [[(phones.spell(way), 0.0) for way in ways or [(UNKNOWN,)]] for ways in labels]
        pause = [([1], PAUSE_COST), *(([event], EVENT_COST) for event in phones.events.values()), *extras]
        transcripts = [[labels[word.ways] for word in own] for own in prompts]
        return Aligner(
            transcripts,
            features.bounds,
            Spellings.of([*words, pause]),
            self._model.hmms,
            self._workers,
            CAREFUL_BEAMS,
        )

    def _adapt(self, features: Features, alignment: Ints) -> None:
        adapter = SpeakerAdapter(self._model.hmms, self._model.gmm)

        def adapt(own: range) -> None:
            span = features.span_of(own)
            heard = features.frames[span], alignment[span], np.zeros(span.stop - span.start, np.int8)
            transforms = adapter.estimate(*heard, adapter.estimate(*heard, None, self._model.unadapted))
            features.frames[span] = apply(transforms[0], features.frames[span])

        self._workers.each(adapt, features.by_speaker)

    def _measure(
        self, features: Features, alignment: Ints, prompts: Sequence[Sequence[Prompted]], own: range
    ) -> list[Measured | None]:
        hmms, phones = self._model.hmms, self._model.hmms.phones
        found = [
            _segments(alignment[features.span(n)], hmms.opens_phone, hmms.phone, phones.as_neighbour)
            for n in own
        ]
        known = [rows[self._sound[rows[:, 3]] >= 0] for rows in found]
        spans = np.concatenate([rows[:, :2] + features.bounds[n] for n, rows in zip(own, known, strict=True)])
        contexts, which = np.unique(np.concatenate(known)[:, 2:], axis=0, return_inverse=True)
        centres = np.column_stack([contexts[:, 1], self._rivals[contexts[:, 1]]])[:, :, None]
        asked = np.broadcast_arrays(
            np.arange(SPEECH_STATES), contexts[:, :1, None], centres, contexts[:, 2:, None]
        )
        pdfs = hmms.tree.pdfs(np.stack(asked, axis=-1).reshape(-1, 4)).reshape(asked[0].shape)
        cuts = np.cumsum(list(map(len, known)))[:-1]
        scores, free = (
            np.split(part, cuts) for part in compete(self._model.gmm, features.frames, spans, pdfs[which])
        )
        return [
            self._measured(prompts[n], rows, *heard) if len(rows) else None
            for n, rows, *heard in zip(own, found, scores, free, strict=True)
        ]

    def _measured(self, prompt: Sequence[Prompted], rows: Ints, scores: Floats, free: Floats) -> Measured:
        phones = [self._model.hmms.phones[number] for number in rows[:, 3].tolist()]
        marks = [
            Mark(p.name, *times)
            for p, times in zip(phones, (rows[:, :2] * FRAME_SECONDS).tolist(), strict=True)
        ]
        positions, sounds = np.array([phone.position for phone in phones]), self._sound[rows[:, 3]]
        opens, known = np.isin(positions, ["B", "S"]), np.flatnonzero(sounds >= 0)
        edges = zip(
            prompt, np.flatnonzero(opens), np.flatnonzero(np.isin(positions, ["E", "S"])), strict=True
        )
        return Measured(
            prompt=prompt,
            words=[Mark(word.word, marks[first].start, marks[last].end) for word, first, last in edges],
            extras=[mark for mark, phone in zip(marks, phones, strict=True) if phone.kind],
            phones=[marks[n] for n in known],
            places=np.cumsum(positions != "")[known] - 1,
            word=np.cumsum(opens)[known] - 1,
            sound=sounds[known],
            frames=rows[known, 1] - rows[known, 0],
            own=scores[:, 0],
            rivals=scores[:, 1:],
            free=free,
        )


def _segments(alignment: Ints, opens_phone: np.ndarray, phone: Ints, as_neighbour: Ints) -> Ints:
    """A row for each phone of an utterance: first frame, end, left neighbour, phone, right neighbour."""
    starts = np.flatnonzero(opens_phone[alignment])
    own = phone[alignment[starts]]
    around = as_neighbour[np.pad(own, 1, constant_values=1)]
    return np.column_stack([starts, np.append(starts, len(alignment))[1:], around[:-2], own, around[2:]])
