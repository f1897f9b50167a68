"""The n-grams of each kind of language model."""

import math
from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from hubbub.errors import InputError
from hubbub.lang.arpa import NEVER, ArpaEntry, read_arpa, spellings
from hubbub.lang.backoff import END_ID, ROOT, START_ID, BackoffModel
from hubbub.lang.kneser_ney import estimate, prune, repeated_or_unlikely, worth_keeping
from hubbub.lang.merge import MAX_MERGED, load, merge
from hubbub.lang.pieces import Unit
from hubbub.lang.settings import Ngram
from hubbub.lang.words import END, START
from hubbub.text.settings import TextSettings

MAX_TOKENS = 30_000_000  # A trigram takes about 170 bytes for each.
BLOCK = 50_000  # N-grams turned into Python objects at a time.


def given(path: Path, text: TextSettings, encoding: str) -> Iterator[ArpaEntry]:
    """A user's ARPA file in normalised words. It streams, unless normalising makes two words one."""
    rename = spellings(path, text, encoding)
    if len(set(rename.values())) == len(rename):
        return read_arpa(path, encoding, rename)
    entries = read_arpa(path, encoding, {token: token for token in rename})
    model = load(islice(entries, MAX_MERGED), {token: i for i, token in enumerate(rename)})
    if next(entries, None):
        raise InputError(
            f"{path}: some words differ only by case or punctuation, and joining them is limited to "
            f"{MAX_MERGED:,} n-grams. Prune the model, or train it on normalised text."
        )
    ids = {START: START_ID, END: END_ID}
    classes = np.array([ids.setdefault(word, len(ids)) for word in rename.values()])
    return _entries(merge(model, classes), list(ids))


def trained(sentences: Iterable[Sequence[str]], options: Ngram) -> Iterator[ArpaEntry]:
    ids = {START: START_ID, END: END_ID}
    tokens = array("q")
    for sentence in filter(None, sentences):
        tokens.extend([ids.setdefault(word, len(ids)) for word in (START, *sentence, END)])
        if len(tokens) > MAX_TOKENS:
            raise InputError(
                f"The language model's text is past the limit of {MAX_TOKENS:,} words. "
                "Train with a tool such as KenLM, and give its ARPA file as `lm`."
            )
    _require_words(len(tokens))
    continues_word = np.array([not Unit.of(token).begins for token in ids], np.int64)
    model, counts = estimate(np.asarray(tokens), len(ids), options.order, continues_word)
    keep = worth_keeping(model, counts, options.prune) if options.prune else np.ones(len(counts), bool)
    if not options.singletons:
        keep = repeated_or_unlikely(model, counts, keep)
    return _entries(model if keep.all() else prune(model, keep), list(ids))


def loop(words: Sequence[str]) -> Iterator[ArpaEntry]:
    """Any words in any order: each word, and the end, is as likely as any other."""
    _require_words(len(words))
    yield (START,), NEVER, 0.0
    yield from (((word,), -math.log10(len(words) + 1), 0.0) for word in (END, *words))


def isolated(words: Sequence[str]) -> Iterator[ArpaEntry]:
    """Exactly one word: every other path has to back off, which has probability zero."""
    yield from ((ngram, weight, 0.0 if ngram == (END,) else NEVER) for ngram, weight, _ in loop(words))
    yield from (((START, word), -math.log10(len(words)), 0.0) for word in words)
    yield from (((word, END), 0.0, 0.0) for word in words)


def _require_words(count: int) -> None:
    if not count:
        raise InputError("The training transcripts hold no words to make a language model from.")


def _entries(model: BackoffModel, words: Sequence[str]) -> Iterator[ArpaEntry]:
    names = np.array(words, dtype=object)
    for level in model.orders:
        for start in range(level.start, level.stop, BLOCK):
            nodes = np.arange(start, min(start + BLOCK, level.stop))
            weights = np.log10(np.maximum([model.probability[nodes], model.backoff[nodes]], 10**NEVER))
            columns = []
            while nodes[0] != ROOT:
                nodes, last = model.split(nodes)
                columns.append(names[last].tolist())
            yield from zip(zip(*reversed(columns), strict=True), *weights.tolist(), strict=True)
