"""What a model is trained on."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hubbub.acoustic.hmm import Hmms
from hubbub.acoustic.phones import WHOLE_WORD, Phone, PhoneSet
from hubbub.arrays import Flags, Ints, bounds_of, even_share
from hubbub.corpus.manifests import read_utterances
from hubbub.corpus.metadata import column_name
from hubbub.corpus.selection import select
from hubbub.corpus.utterance import Utterance
from hubbub.errors import InputError
from hubbub.events.tags import CLASSES, Choice, EventClass, Token, read_tags
from hubbub.frontend.activity import LONGEST_SEGMENT
from hubbub.frontend.bottleneck import load_extractor
from hubbub.frontend.cmvn import normalise_speakers
from hubbub.frontend.extractor import FeatureExtractor
from hubbub.frontend.features import Features
from hubbub.frontend.source import Source
from hubbub.lang.lexicon import Lexicon, load_lexicon
from hubbub.lang.vocabulary import Vocabulary
from hubbub.search.align import BEAMS, Aligner
from hubbub.search.compose import LexiconFst
from hubbub.search.graphs import make_lexicon_fst
from hubbub.training.settings import Material
from hubbub.workers import Workers

CORPUS = "corpus"
"""A metadata column that every training utterance has."""
FEWEST_MARKS = 10
"""A class with fewer marks gets no model, and its marks count as pauses."""
MOST_CLASSES = 32
MOST_GROUPS = 16
MOST_WHOLE_WORDS = 1000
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
    extractor: FeatureExtractor
    chosen: Ints
    """The utterances to train on, in rising order."""
    material: Material = Material()
    speeds: Sequence[float] = ()
    """Of each utterance's features. Its marks keep the times of the original."""

    @classmethod
    def load(cls, sources: Sequence[Source], material: Material, split: str = "train") -> "TrainingSet":
        """Several corpora are pooled. A word has all the pronunciations that their lexicons give it."""
        parts = [read_utterances(source.manifests, split) for source in sources]
        utterances = [
            replace(u, metadata={CORPUS: source.corpus, **u.metadata})
            for source, part in zip(sources, parts, strict=True)
            for u in part
        ]
        transcripts = [read_tags(u.words, material.events) for u in utterances]
        extractor = load_extractor(sources[0].frontend, sources[0].bottleneck)
        raw = Features.pooled([Features.load(source.features / split) for source in sources])
        features = normalise_speakers(raw, extractor.settings)
        lexicons = dict.fromkeys(source.lexicon for source in sources if source.lexicon)
        lexicon = Lexicon.pooled(list(map(load_lexicon, lexicons)))
        selected = set(map(id, select(utterances, material.select)))
        chosen = [
            n
            for speaker in features.by_speaker
            for place, n in enumerate(n for n in speaker if id(utterances[n]) in selected)
            if math.ceil((place + 1) * material.share) > math.ceil(place * material.share)
        ]
        speeds = [source.speed for source, part in zip(sources, parts, strict=True) for _ in part]
        return cls(
            utterances, features, transcripts, lexicon, extractor, np.array(chosen, int), material, speeds
        )

    def share(self, number: int, count: int) -> slice:
        """One of `count` runs of the chosen utterances. Speakers stay whole if they can."""
        starts = np.flatnonzero(np.diff(self.features.speakers[self.chosen], prepend=-1))
        for cuts in (np.append(starts, len(self.chosen)), np.arange(len(self.bounds))):
            sizes = np.diff(self.bounds[cuts])
            if sizes.max() * count <= self.frame_count:
                run = even_share(sizes, number, count)
                return slice(cuts[run.start], cuts[run.stop])
        raise InputError(f"The training speech is too little for {count} `shards`.")

    def groups(self, column: str, among: Ints) -> dict[str, Flags]:
        """For each value of a metadata column, which of some utterances have it."""
        values = np.array([u.metadata.get(column_name(column), "") for u in self.utterances])
        names = sorted(set(values[self.chosen].tolist()) - {""})
        if not 2 <= len(names) <= MOST_GROUPS:
            raise InputError(f"`split_by`: `{column}` has {len(names)} values; it takes 2 to {MOST_GROUPS}.")
        return {name: values[among] == name for name in names}

    @property
    def copies(self) -> int:
        """How often each utterance occurs, at different speeds."""
        return max(len(set(self.speeds)), 1)

    @property
    def lengths(self) -> Ints:
        return self.features.lengths[self.chosen]

    @cached_property
    def bounds(self) -> Ints:
        """Where each chosen utterance starts in an alignment."""
        return bounds_of(self.lengths)

    @property
    def spans(self) -> Iterator[slice]:
        return map(slice, self.bounds, self.bounds[1:])

    @property
    def frame_count(self) -> int:
        return int(self.bounds[-1])

    @property
    def words(self) -> Iterator[list[str]]:
        """Of each chosen utterance, without its events."""
        return ([token for token in self.transcripts[n] if isinstance(token, str)] for n in self.chosen)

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
        events = [Phone(name, "", kind.states, kind.stay) for name, kind in kinds.items()]
        return PhoneSet.of(self.lexicon.phones, events, self._whole_words())

    def _whole_words(self) -> Iterator[Phone]:
        if settings := self.material.whole_words:
            entries, fewest = self.lexicon.entries, settings.fewest * self.copies
            counts = Counter(
                t for n in self.chosen for t in self.transcripts[n] if isinstance(t, str) and t in entries
            )
            for word, count in sorted(counts.most_common(MOST_WHOLE_WORDS)):
                if count >= fewest:
                    phones = min(len(each.phones) for each in entries[word])
                    yield Phone(word, "S", min(settings.states, settings.per_phone * phones), kind=WHOLE_WORD)

    def labelled(self, phones: PhoneSet, *, trusting: bool = False) -> tuple[list[list[int]], LexiconFst]:
        """The chosen transcripts as labels, and their phones. While `trusting`, marks are not repaired."""
        vocabulary, marks = Vocabulary.of(self.lexicon), []
        labels: dict[Token, int] = {
            choice: len(vocabulary.words) + n for n, choice in enumerate(self.choices)
        }
        for choice in self.choices:
            pronunciations = [([number], 0.0) for name, number in phones.events.items() if name in choice]
            marks.append(
                [*pronunciations, ([], DROP_COST)]
                if not pronunciations or (self.material.events.repair and not trusting)
                else pronunciations
            )
        encoded = [
            [
                vocabulary.number(token) if isinstance(token, str) else labels[token]
                for token in self.transcripts[n]
            ]
            for n in self.chosen
        ]
        return encoded, make_lexicon_fst(
            self.lexicon, phones, ADD_COST if self.material.events.add and not trusting else None, marks
        )

    def aligner(
        self, hmms: Hmms, workers: Workers, *, trusting: bool = False, beams: Sequence[float] = BEAMS
    ) -> Aligner:
        transcripts, lexicon_fst = self.labelled(hmms.phones, trusting=trusting)
        return Aligner(transcripts, self.bounds, lexicon_fst, hmms, workers, beams)

    def shortest(self, frames: int) -> "TrainingSet":
        """About `frames` in the shortest utterances, and no very long one unless there are no others."""
        order = np.argsort(self.lengths, kind="stable")
        order = order[: np.count_nonzero(self.lengths <= LONGEST_SEGMENT) or None]
        enough = np.searchsorted(np.cumsum(self.lengths[order]), frames) + 1
        return replace(self, chosen=np.sort(self.chosen[order[:enough]]))
