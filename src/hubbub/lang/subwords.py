"""Splitting rare words into pieces, each pronounced as it is inside those words."""

import json
import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from pathlib import Path

from hubbub.lang.graphones import Graphone, align
from hubbub.lang.lexicon import Lexicon, Pronunciation
from hubbub.lang.pieces import Segmentation, Unit
from hubbub.lang.settings import Ngram

_FILE = "segmentation.json"


def learn_subwords(counts: Counter[str], lexicon: Lexicon, options: Ngram) -> tuple[Segmentation, Lexicon]:
    """How the rare words split, and how their pieces sound.

    Letters that sound in several ways make as many pieces, so that the language model can tell which fits.
    A word whose letters cannot be aligned with its phones stays whole.
    """
    rare = [word for word in sorted(lexicon.entries) if counts[word] < options.whole_from]
    examples = [(word, _likeliest(lexicon.entries[word])) for word in rare]
    aligned = {_letters(path): path for path in (align(examples) if examples else [])}
    segmentation: dict[str, list[str]] = defaultdict(list)
    variants: dict[Unit, dict[tuple[str, ...], int]] = defaultdict(dict)
    entries = {}
    for word, cuts in _cuts(sorted(aligned), options.pieces).items():
        parts = _sounding_parts(aligned[word], cuts)
        for n, part in enumerate(parts if len(parts) > 1 else []):
            unit = Unit(_letters(part), begins=n == 0, ends=n == len(parts) - 1)
            token = unit.token(variants[unit].setdefault(_phones(part), len(variants[unit]) + 1))
            entries[token] = (Pronunciation(_phones(part)),)
            segmentation[word].append(token)
    return dict(segmentation), Lexicon(entries)


def save_segmentation(segmentation: Segmentation, folder: Path) -> None:
    (folder / _FILE).write_text(json.dumps(segmentation))


def load_segmentation(folder: Path) -> Segmentation:
    """A language model of whole words has none."""
    return json.loads((folder / _FILE).read_text()) if (folder / _FILE).exists() else {}


def _cuts(words: Sequence[str], pieces: int) -> dict[str, list[int]]:
    """Where each word's pieces meet, by Kudo's unigram model. Each word counts once, however frequent."""
    if not words:
        return {}
    os.environ["TOKENIZERS_PARALLELISM"] = "false"  # Else it takes every core.
    from tokenizers import Tokenizer, models, trainers

    tokenizer = Tokenizer(models.Unigram())
    letters = set("".join(words))
    trainer = trainers.UnigramTrainer(vocab_size=len(letters) + pieces, show_progress=False)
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


def _letters(graphones: Iterable[Graphone]) -> str:
    return "".join(letter for letter, _ in graphones)


def _phones(graphones: Iterable[Graphone]) -> tuple[str, ...]:
    return tuple(phone for _, phones in graphones for phone in phones)
