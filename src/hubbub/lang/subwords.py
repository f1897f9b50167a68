"""Splitting rare words into byte-pair pieces, each pronounced as it is inside those words."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from pathlib import Path

from hubbub.lang.graphones import Graphone, align
from hubbub.lang.lexicon import Lexicon, Pronunciation
from hubbub.lang.pieces import as_tokens
from hubbub.lang.settings import Ngram

FILE = "segmentation.json"
LEAST_VARIANT = 0.1
"""A piece keeps the pronunciations that are at least so frequent, as a share of its commonest."""


@dataclass(frozen=True)
class Segmentation:
    pieces: Mapping[str, Sequence[str]]
    """The tokens of each word that does not stay whole."""

    def __call__(self, words: Iterable[str]) -> list[str]:
        return [token for word in words for token in self.pieces.get(word, (word,))]

    def save(self, folder: Path) -> None:
        (folder / FILE).write_text(json.dumps(self.pieces))

    @classmethod
    def load(cls, folder: Path) -> "Segmentation":
        """A language model of whole words has no file."""
        return cls(json.loads((folder / FILE).read_text()) if (folder / FILE).exists() else {})


def learn_subwords(counts: Counter[str], lexicon: Lexicon, options: Ngram) -> tuple[Segmentation, Lexicon]:
    """How the rare words split, and how their pieces sound. One whose letters fit no phones stays whole."""
    rare = [word for word in sorted(lexicon.entries) if counts[word] < options.whole_from]
    examples = [(word, _likeliest(lexicon.entries[word])) for word in rare]
    aligned = {_letters(path): path for path in (align(examples) if examples else [])}
    pieces = {}
    variants: dict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
    for word, cuts in _byte_pair_cuts(sorted(aligned), options.pieces).items():
        parts = _sounding_parts(aligned[word], cuts)
        if len(parts) > 1:
            pieces[word] = as_tokens(list(map(_letters, parts)))
            for token, part in zip(pieces[word], parts, strict=True):
                variants[token][_phones(part)] += 1
    return Segmentation(pieces), Lexicon({token: tuple(_common(each)) for token, each in variants.items()})


def _byte_pair_cuts(words: Sequence[str], size: int) -> dict[str, list[int]]:
    """Where each word's pieces meet. Every word counts once, so that pieces are what many words share."""
    from tokenizers import Tokenizer, models, trainers

    tokenizer = Tokenizer(models.BPE())
    letters = len(set("".join(words)))
    trainer = trainers.BpeTrainer(vocab_size=letters + size, min_frequency=2, show_progress=False)
    tokenizer.train_from_iterator(words, trainer)
    return {word: list(accumulate(map(len, tokenizer.encode(word).tokens)))[:-1] for word in words}


def _sounding_parts(word: Sequence[Graphone], cuts: Sequence[int]) -> list[Sequence[Graphone]]:
    """A part that would have no phones joins its neighbour."""
    edges = [0]
    for cut in cuts:
        if _phones(word[edges[-1] : cut]) and _phones(word[cut:]):
            edges.append(cut)
    return [word[start:end] for start, end in pairwise([*edges, len(word)])]


def _likeliest(entry: Sequence[Pronunciation]) -> tuple[str, ...]:
    return max(entry, key=lambda variant: variant.probability).phones


def _common(variants: Counter[tuple[str, ...]]) -> Iterator[Pronunciation]:
    most = max(variants.values())
    for phones, count in sorted(variants.items()):
        if count >= LEAST_VARIANT * most:
            yield Pronunciation(phones, count / most)


def _letters(graphones: Iterable[Graphone]) -> str:
    return "".join(letter for letter, _ in graphones)


def _phones(graphones: Iterable[Graphone]) -> tuple[str, ...]:
    return tuple(phone for _, phones in graphones for phone in phones)
