"""Goodness of pronunciation (GOP): every other phone competes for the frames of each phone of a prompt."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hubbub.acoustic.gmm import Gmm
from hubbub.acoustic.hmm import Hmms
from hubbub.acoustic.phones import SPEECH_STATES, Phone
from hubbub.arrays import Floats, Ints
from hubbub.corpus.utterance import Mark
from hubbub.events.tags import split_at_words
from hubbub.frontend.settings import FRAME_SECONDS
from hubbub.lang.lexicon import Lexicon
from hubbub.lang.stress import base_phone
from hubbub.search.chains import compete


class PromptWord(NamedTuple):
    word: str
    pronunciations: tuple[tuple[str, ...], ...]
    """It may have none."""


def make_prompt(tokens: Sequence[str], lexicon: Lexicon) -> list[PromptWord]:
    return [
        PromptWord(word, tuple(each.phones for each in lexicon.entries.get(word, ())))
        for word in split_at_words(tokens)[0]
    ]


@dataclass(frozen=True)
class PhoneLikelihoods:
    """One utterance. The arrays have a row for each phone of its prompt that the model knows."""

    prompt: Sequence[PromptWord]
    words: list[Mark]
    extras: list[Mark]
    """Sounds that the prompt lacks."""
    extra_margin: Floats
    """[extras]: by how much a pause, or the sound beside it, would beat each. It is mostly negative."""
    phones: list[Mark]
    places: Ints
    """Among all the prompt's phones."""
    word: Ints
    sound: Ints
    """Its column in `rivals`."""
    frames: Ints
    expected: Floats
    """The log-likelihood of its frames."""
    rivals: Floats
    """[phones, sounds]: the same under each sound in its place. Silence is the last."""
    free: Floats
    """The same under each frame's best state."""
    adapted: bool
    """Whether the speaker had an fMLLR transform."""

    @property
    def margin(self) -> Floats:
        """By how much it beats the best other sound."""
        others = np.where(np.arange(self.rivals.shape[1]) == self.sound[:, None], -np.inf, self.rivals)
        return self.expected - others.max(axis=1)  # type: ignore[no-any-return]

    @property
    def gop(self) -> Floats:
        return goodness(self.margin, self.frames)

    @property
    def word_starts(self) -> Ints:
        """The first row of each word that has any."""
        return np.flatnonzero(np.diff(self.word, prepend=-1))


def goodness(margin: Floats, frames: Ints | int) -> Floats:
    """Witt and Young's GOP: the log-posterior of a phone against its best rival, for each frame."""
    return -np.logaddexp(0, -margin) / frames


class GopScorer:
    def __init__(self, hmms: Hmms) -> None:
        """`hmms` has a phone loop."""
        self._hmms = hmms
        phones = hmms.phones
        self.sounds = [phones[unit].name for unit in phones.fillers("phones")]
        """The base phones."""
        self._sound = np.array(
            [-1, *(self.sounds.index(base_phone(p.name)) if p.has_context else -1 for p in phones.phones)]
        )
        names = {base_phone(phone.name): phone.name for phone in phones.phones if phone.has_context}
        self._rivals = np.array(
            [[*(self._like(p, names[s]) for s in self.sounds), 1] for p in (phones[1], *phones.phones)]
        )

    def __call__(
        self,
        prompt: Sequence[PromptWord],
        alignment: Ints,
        frames: Floats,
        gmm: Gmm,
        clock: Floats,
        adapted: bool,
    ) -> PhoneLikelihoods:
        """`clock` says when each frame starts."""
        starts = np.flatnonzero(self._hmms.opens_phone[alignment])
        ends = np.append(starts[1:], len(alignment))
        numbers = self._hmms.phone[alignment[starts]]
        known = np.flatnonzero(self._sound[numbers] >= 0)
        spans = np.column_stack([starts, ends])
        scores, free = compete(gmm, frames, spans[known], self._rival_pdfs(numbers, known))
        phones = [self._hmms.phones[number] for number in numbers.tolist()]
        extra = np.flatnonzero([phone.kind == "phones" for phone in phones])
        times = zip(clock[starts].tolist(), (clock[ends - 1] + FRAME_SECONDS).tolist(), strict=True)
        marks = [Mark(phone.name, start, end) for phone, (start, end) in zip(phones, times, strict=True)]
        positions = np.array([phone.position for phone in phones])
        opens = np.isin(positions, ["B", "S"])
        closes = np.isin(positions, ["E", "S"])
        edges = zip(prompt, np.flatnonzero(opens), np.flatnonzero(closes), strict=True)
        return PhoneLikelihoods(
            prompt=prompt,
            words=[Mark(word.word, marks[first].start, marks[last].end) for word, first, last in edges],
            extras=[marks[n] for n in extra],
            extra_margin=self._extra_margin(
                gmm, frames, alignment, spans[extra], self._rival_pdfs(numbers, extra)
            ),
            phones=[marks[n] for n in known],
            places=np.cumsum(positions != "")[known] - 1,
            word=np.cumsum(opens)[known] - 1,
            sound=self._sound[numbers[known]],
            frames=(ends - starts)[known],
            expected=scores[:, 0],
            rivals=scores[:, 1:],
            free=free,
            adapted=adapted,
        )

    def _extra_margin(self, gmm: Gmm, frames: Floats, alignment: Ints, spans: Ints, rivals: Ints) -> Floats:
        """spans: [extras, 2]. Of their `rivals`, only the sound itself and silence compete."""
        pdfs = self._hmms.pdf[np.pad(alignment, 1, "edge")]
        held = np.column_stack([pdfs[spans[:, 0]], pdfs[spans[:, 1] + 1]])
        chains = np.hstack([rivals[:, [0, -1]], np.repeat(held[:, :, None], SPEECH_STATES, axis=2)])
        scores, _ = compete(gmm, frames, spans, chains)
        margin: Floats = scores[:, 1:].max(axis=1) - scores[:, 0]
        return margin

    def _rival_pdfs(self, phones: Ints, known: Ints) -> Ints:
        """[known, 1 + rivals, states]: each phone's own pdfs, then those of each rival in its context."""
        neighbours = self._hmms.as_neighbour[np.pad(phones, 1, constant_values=1)]
        left = neighbours[known, None, None]
        right = neighbours[known + 2, None, None]
        centres = np.column_stack([phones[known], self._rivals[phones[known]]])[:, :, None]
        contexts = np.stack(np.broadcast_arrays(np.arange(SPEECH_STATES), left, centres, right), axis=-1)
        return self._hmms.tree.pdfs(contexts.reshape(-1, 4)).reshape(contexts.shape[:-1])

    def _like(self, phone: Phone, other: str) -> int:
        """Another sound with this phone's position and, if it can have that, its stress."""
        if not phone.has_context:
            return 1
        if other[-1].isdigit():
            other = base_phone(other) + (phone.name.removeprefix(phone.root) or "1")
        return self._hmms.phones.number(other, phone.position)
