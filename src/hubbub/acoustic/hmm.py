"""Context-dependent HMMs: a phone set, a tree and Kaldi's transition model.

An *alignment* holds one of Kaldi's transition ids per frame. Each HMM state has two: an even one for its
first frame, and the odd one below it for the self-loop that follows (Kaldi's reordered form). Id 0 marks
a frame of an utterance that did not align.
"""

import json
from dataclasses import astuple, dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from hubbub.acoustic.phones import Phone, PhoneSet
from hubbub.arrays import Flags, Floats, Ints
from hubbub.kaldi.transitions import Transitions
from hubbub.kaldi.tree import Tree

TRANSITION_SCALE = 0.1
"""Transition probabilities weigh about as little against the grammar as acoustic scores do."""


@dataclass(frozen=True)
class Hmms:
    phones: PhoneSet
    tree: Tree
    transitions: Transitions

    @classmethod
    def untrained(cls, phones: PhoneSet, tree: Tree) -> "Hmms":
        return cls(phones, tree, Transitions.untrained(tree.text, phones.topology()))

    @classmethod
    def monophones(cls, phones: PhoneSet) -> "Hmms":
        states = [phones[root[0]].states for root in phones.roots]
        return cls.untrained(phones, Tree.without_context(phones.roots, states))

    def save(self, folder: Path) -> None:
        """All but the transition model, which shares `final.mdl` with the mixtures."""
        phones = self.phones
        texts = {
            "phones.json": json.dumps([astuple(phone) for phone in phones.phones], ensure_ascii=False),
            "phones.txt": "".join(f"{symbol} {number}\n" for number, symbol in enumerate(phones.symbols)),
            "word_boundary.int": phones.word_boundaries(),
            "topo": phones.topology(),
            "tree": self.tree.text,
        }
        for name, text in texts.items():
            (folder / name).write_text(text, encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> "Hmms":
        phones = PhoneSet(tuple(Phone(*row) for row in json.loads((folder / "phones.json").read_bytes())))
        transitions = Transitions.decode((folder / "final.mdl").read_bytes())
        return cls(phones, Tree((folder / "tree").read_text(), len(phones)), transitions)

    @property
    def pdf_count(self) -> int:
        return self.transitions.pdf_count

    @cached_property
    def pdf(self) -> Ints:
        """Per transition id; -1 for id 0."""
        return self.transitions.pdfs()

    @cached_property
    def phone(self) -> Ints:
        """Per transition id."""
        return self.transitions.phones()

    @cached_property
    def state(self) -> Ints:
        """Per transition id, its HMM state within the phone."""
        return self.transitions.hmm_states()

    @cached_property
    def is_speech(self) -> Flags:
        """Per transition id, whether it belongs to a word, or to a filler that stands for words."""
        return np.array([False, *(phone.is_speech for phone in self.phones.phones)])[self.phone]

    @cached_property
    def opens_phone(self) -> Flags:
        """Per transition id, whether it is that of a phone's first frame."""
        return (self.state == 0) & (np.arange(len(self.pdf)) % 2 == 0) & (self.pdf >= 0)  # type: ignore[no-any-return]

    @cached_property
    def as_neighbour(self) -> Ints:
        """The phone set's, but with the phones kept apart that a tree from Kaldi's recipes tells apart."""
        phones = self.phones
        answers = self.tree.answers_as_neighbour()
        first: dict[tuple[int, bytes], int] = {}
        alike = phones.as_neighbour.copy()
        for number, phone in enumerate(phones.phones, 1):
            if not phone.kind:
                alike[number] = first.setdefault((alike[number], answers[number].tobytes()), number)
        return alike

    @cached_property
    def probabilities(self) -> Floats:
        """Per transition id."""
        return self.transitions.probabilities()

    @cached_property
    def cost(self) -> Floats:
        """Per transition id, its weight in a graph."""
        return (-TRANSITION_SCALE * np.log(self.probabilities)).astype(np.float32)

    def entry_ids(self, contexts: Ints) -> Ints:
        """The ids that enter HMM states. contexts: [n, 4] of (state, left, phone, right) → [n]."""
        shape = (len(self.phones), int(self.phones.states.max()), self.pdf_count)
        known = np.ravel_multi_index((self.phone[2::2], self.state[2::2], self.pdf[2::2]), shape)  # sorted
        wanted = np.ravel_multi_index((contexts[:, 2], contexts[:, 0], self.tree.pdfs(contexts)), shape)
        return (2 * np.searchsorted(known, wanted) + 2).astype(np.int32)

    def fits_tree(self) -> bool:
        """Whether the tree has the transition model's pdfs, and gives each state one of its own."""
        try:
            pdfs = self.tree.pdfs(np.column_stack(np.broadcast_arrays(self.state[1:], 1, self.phone[1:], 1)))
        except (IndexError, ValueError):
            return False
        known = set(zip(self.phone.tolist(), self.state.tolist(), self.pdf.tolist(), strict=True))
        asked = zip(self.phone[1:].tolist(), self.state[1:].tolist(), pdfs.tolist(), strict=True)
        return self.tree.pdf_count == self.pdf_count and known.issuperset(asked)

    def with_transitions(self, counts: Ints | Floats) -> "Hmms":
        """Estimated from how often each transition id was taken."""
        return replace(self, transitions=self.transitions.estimated(counts))


@dataclass(frozen=True)
class ContextAlignment:
    """An alignment freed from its tree: which state in which context each frame belongs to."""

    contexts: Ints
    """[distinct, 4]: state, left phone, phone, right phone."""
    index: Ints
    """[frames]: the row of `contexts`, or -1 where the utterance did not align."""
    looping: Ints
    """[frames]: 0 on the first frame of a visit, else 1."""

    @classmethod
    def of(cls, alignment: Ints, bounds: Ints, hmms: Hmms) -> "ContextAlignment":
        """`bounds` says where each utterance starts."""
        phones = hmms.phones
        looping = (alignment % 2).astype(np.int8)
        frames = np.flatnonzero((looping == 0) & (alignment > 0))
        state = hmms.state[alignment[frames]]
        starts = frames[state == 0]
        phone = hmms.phone[alignment[starts]]
        opens = np.isin(starts, bounds)
        left = np.where(opens, 1, np.roll(phones.as_neighbour[phone], 1))
        right = np.where(np.roll(opens, -1), 1, np.roll(phones.as_neighbour[phone], -1))
        left, right = (np.where(phones.has_context[phone], side, 1) for side in (left, right))
        owner = np.cumsum(state == 0) - 1
        shape = (int(phones.states.max()), len(phones), len(phones), len(phones))
        codes = np.ravel_multi_index((state, left[owner], phone[owner], right[owner]), shape)
        distinct, rows = np.unique(codes, return_inverse=True)
        index = np.full(len(alignment), -1, np.int32)
        index[frames[0] if len(frames) else len(index) :] = np.repeat(
            rows.astype(np.int32), np.diff(frames, append=len(alignment))
        )
        index[alignment == 0] = -1
        return cls(np.stack(np.unravel_index(distinct, shape), axis=1), index, looping)

    def alignment(self, hmms: Hmms) -> Ints:
        """The same visits, in the transition ids of `hmms`."""
        return np.append(hmms.entry_ids(self.contexts), np.int32(0))[self.index] - self.looping
