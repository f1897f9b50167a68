"""What a model is trained on."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hubbub.acoustic.hmm import Hmms
from hubbub.acoustic.phones import Phone, PhoneSet
from hubbub.arrays import Ints, bounds_of
from hubbub.corpus.manifests import read_utterances
from hubbub.corpus.utterance import Utterance
from hubbub.events.settings import Events
from hubbub.events.tags import CLASSES, Choice, EventClass, Token, read_tags
from hubbub.frontend.features import LONGEST_PIECE, Features
from hubbub.lang.lexicon import Lexicon, load_lexicon
from hubbub.lang.vocabulary import Vocabulary
from hubbub.search.align import Aligner
from hubbub.search.substitute import Spellings
from hubbub.search.words import spell
from hubbub.training.source import Source
from hubbub.workers import Workers

FEWEST_MARKS = 10
"""A class with fewer marks gets no model, and its marks count as pauses."""
MOST_CLASSES = 32
DROP_COST = 1.0
"""What silence must gain over a marked event for the mark to be dropped, in graph cost."""
ADD_COST = 5.0
"""What an event that nobody marked must gain over silence, in graph cost."""


@dataclass(frozen=True)
class TrainingSet:
    utterances: Sequence[Utterance]
    features: Features
    transcripts: Sequence[Sequence[Token]]
    lexicon: Lexicon
    chosen: Ints
    """The utterances to train on, in rising order."""
    events: Events = Events()

    @classmethod
    def load(cls, sources: Sequence[Source], events: Events, split: str = "train") -> "TrainingSet":
        """Several corpora are pooled. A word has all the pronunciations that their lexicons give it."""
        utterances = [u for source in sources for u in read_utterances(source.manifests, split)]
        transcripts = [read_tags(u.words, events) for u in utterances]
        features = Features.pooled([Features.load(source.features / split) for source in sources])
        lexicon = Lexicon.pooled([load_lexicon(source.lexicon) for source in sources])

        return cls(utterances, features, transcripts, lexicon, np.arange(len(utterances)), events)

    @property
    def lengths(self) -> Ints:
        return np.diff(self.features.bounds)[self.chosen]

    @cached_property
    def choices(self) -> Counter[Choice]:
        """The distinct event marks, and how often each occurs."""
        return Counter(token for tokens in self.transcripts for token in tokens if not isinstance(token, str))

    def phones(self) -> PhoneSet:
        marks: Counter[str] = Counter()
        for choice, count in self.choices.items():
            marks.update(dict.fromkeys(choice, count))
        classes = sorted(name for name, count in marks.most_common(MOST_CLASSES) if count >= FEWEST_MARKS)
        kinds = {name: CLASSES.get(name, EventClass()) for name in classes}
        return PhoneSet.of(
            self.lexicon.phones, [Phone(name, "", kind.states, kind.stay) for name, kind in kinds.items()]
        )

    def spelt(self, phones: PhoneSet, *, trusting: bool = False) -> tuple[list[list[int]], Spellings]:
        """The chosen transcripts as labels, and their phones. While `trusting`, marks are not repaired."""
        vocabulary, marks = Vocabulary.of(self.lexicon), []
        labels: dict[Token, int] = {
            choice: len(vocabulary.words) + n for n, choice in enumerate(self.choices)
        }
        for choice in self.choices:
            ways = [([number], 0.0) for name, number in phones.events.items() if name in choice]
            marks.append(
                [*ways, ([], DROP_COST)] if not ways or (self.events.repair and not trusting) else ways
            )
        encoded = [
            [
                vocabulary.number(token) if isinstance(token, str) else labels[token]
                for token in self.transcripts[n]
            ]
            for n in self.chosen
        ]
        return encoded, spell(
            self.lexicon, phones, ADD_COST if self.events.add and not trusting else None, marks
        )

    def aligner(self, hmms: Hmms, workers: Workers, *, trusting: bool = False) -> Aligner:
        transcripts, spellings = self.spelt(hmms.phones, trusting=trusting)
        return Aligner(transcripts, bounds_of(self.lengths), spellings, hmms, workers)

    def shortest(self, frames: int) -> "TrainingSet":
        """About `frames` in the shortest utterances, and no very long one unless there are no others."""
        order = np.argsort(self.lengths, kind="stable")
        order = order[: np.count_nonzero(self.lengths <= LONGEST_PIECE) or None]
        enough = np.searchsorted(np.cumsum(self.lengths[order]), frames) + 1
        return replace(self, chosen=np.sort(self.chosen[order[:enough]]))
