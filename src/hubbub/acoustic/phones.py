"""The phone set: what Kaldi's phone numbers stand for."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hubbub.arrays import Flags, Ints

SILENCE = "<sil>"
UNKNOWN = "<spn>"
"""Speech of unknown sound: a word without a pronunciation, or a phone that training never saw."""

WHOLE_WORD = "word"
POSITIONS = {"B": "begin", "E": "end", "I": "internal", "S": "singleton"}

SILENCE_STATES = 3
SPEECH_STATES = 3


@dataclass(frozen=True)
class Phone:
    name: str
    position: str = ""
    """A key of POSITIONS, or empty for what lies between words."""
    states: int = SPEECH_STATES
    stay: float = 0.75
    """The probability of a self-loop, until it is estimated at the end of a stage."""
    kind: str = ""
    """WHOLE_WORD, a kind of filler, or empty."""

    @property
    def symbol(self) -> str:
        if self.kind:
            return f"<{self.kind}:{self.name}>"
        if self.position:
            return f"{self.name}_{self.position}"
        return f"[{self.name}]" if self.is_event else self.name

    @property
    def root(self) -> str:
        """The name without its stress or tone, which a trailing digit marks."""
        return self.name if self.kind else self.name.rstrip("0123456789") or self.name

    @property
    def is_event(self) -> bool:
        return not (self.position or self.kind) and self.name != SILENCE

    @property
    def has_context(self) -> bool:
        return bool(self.position) and not self.kind and self.name != UNKNOWN

    @property
    def is_speech(self) -> bool:
        return self.has_context or (bool(self.kind) and self.name != SILENCE)


@dataclass(frozen=True)
class PhoneSet:
    """Phone n is `phones[n - 1]`, and phone 1 is silence. As a neighbour, 0 is the utterance's edge."""

    phones: tuple[Phone, ...]

    @classmethod
    def of(
        cls, names: Iterable[str], events: Iterable[Phone] = (), words: Iterable[Phone] = ()
    ) -> "PhoneSet":
        """Silence, the events, each of `names` in each position in a word, and the whole words."""
        speech = [Phone(name, position) for name in [UNKNOWN, *sorted(set(names))] for position in POSITIONS]
        return cls((Phone(SILENCE, states=SILENCE_STATES), *events, *speech, *words))

    def __len__(self) -> int:
        """The size of an array indexed by phone."""
        return len(self.phones) + 1

    def __getitem__(self, number: int) -> Phone:
        return self.phones[number - 1]

    def spell(self, names: Sequence[str], begins: bool = True, ends: bool = True) -> list[int]:
        """The phone numbers of one word, or of a piece that only `begins` or `ends` one, or does neither."""
        positions = ["B" if begins else "I", *"I" * (len(names) - 1)]
        if ends:
            positions[-1] = "S" if positions == ["B"] else "E"
        return [self.number(name, position) for name, position in zip(names, positions, strict=True)]

    def number(self, name: str, position: str = "") -> int:
        """An unseen stress variant gets the number of a seen one, and an unseen phone that of UNKNOWN."""
        known = self._numbers
        return (
            known.get((name, position)) or known.get((Phone(name).root, position)) or known[UNKNOWN, position]
        )

    def knows(self, name: str) -> bool:
        """Whether training saw this phone, with any stress."""
        return self[self.number(name, "S")].name != UNKNOWN

    @cached_property
    def _numbers(self) -> dict[tuple[str, str], int]:
        numbered = [(number, phone) for number, phone in enumerate(self.phones, 1) if not phone.kind]
        by_root = {(phone.root, phone.position): number for number, phone in numbered}
        return by_root | {(phone.name, phone.position): number for number, phone in numbered}

    def grouped(self, key: Callable[[Phone], Hashable]) -> list[list[int]]:
        groups = defaultdict(list)
        for number, phone in enumerate(self.phones, 1):
            groups[key(phone)].append(number)
        return list(groups.values())

    @cached_property
    def roots(self) -> list[list[int]]:
        """Phones that share a tree root: a sound's positions and stresses."""
        return self.grouped(lambda phone: phone.root if phone.position and not phone.kind else phone)

    @property
    def stresses(self) -> list[list[int]]:
        """The phones with each mark of stress or tone, and those with none."""
        return self.grouped(lambda phone: phone.name.removeprefix(phone.root))

    @property
    def positions(self) -> list[list[int]]:
        """The phones at each place in a word, and those between words."""
        return self.grouped(lambda phone: phone.position)

    @property
    def symbols(self) -> list[str]:
        """By number."""
        return ["<eps>", *(phone.symbol for phone in self.phones)]

    @cached_property
    def events(self) -> dict[str, int]:
        """The phone of each class of events."""
        return {phone.name: number for number, phone in enumerate(self.phones, 1) if phone.is_event}

    @cached_property
    def whole_words(self) -> dict[str, int]:
        return {self[number].name: number for number in self.fillers(WHOLE_WORD)}

    def fillers(self, kind: str) -> list[int]:
        return [number for number, phone in enumerate(self.phones, 1) if phone.kind == kind]

    @cached_property
    def as_neighbour(self) -> Ints:
        """Per phone, the first phone that the tree cannot tell from it when it is a neighbour.

        A neighbour's position follows almost wholly from the phone's own, all events count as one,
        and fillers and whole words as silence. That makes tree statistics and graphs several times smaller.
        """
        first = np.ones(len(self), np.int32)
        for group in self.grouped(
            lambda phone: phone.name if phone.position and not phone.kind else phone.is_event
        ):
            first[group] = group[0]
        return first

    @cached_property
    def has_context(self) -> Flags:
        return np.array([False, *(phone.has_context for phone in self.phones)])

    @cached_property
    def states(self) -> Ints:
        return np.array([0, *(phone.states for phone in self.phones)], np.int32)

    def topology(self) -> str:
        """Left-to-right HMMs without skips, in Kaldi's text format, in lines that its scripts can read."""
        entries = []
        for numbers in self.grouped(lambda phone: (phone.states, phone.stay)):
            count, stay = self[numbers[0]].states, self[numbers[0]].stay
            entries += ["<TopologyEntry> <ForPhones>", " ".join(map(str, numbers)), "</ForPhones>"]
            entries += [
                f"<State> {s} <PdfClass> {s} <Transition> {s} {stay} <Transition> {s + 1} {1 - stay} </State>"
                for s in range(count)
            ]
            entries += [f"<State> {count} </State> </TopologyEntry>"]
        return "\n".join(["<Topology>", *entries, "</Topology>\n"])

    def word_boundaries(self) -> str:
        """Kaldi's `word_boundary.int`."""
        return "".join(f"{n} {POSITIONS.get(p.position, 'nonword')}\n" for n, p in enumerate(self.phones, 1))
