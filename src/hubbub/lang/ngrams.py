"""The n-grams of each kind of language model."""

import math
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, cycle, islice
from pathlib import Path

import numpy as np

from hubbub.errors import InputError
from hubbub.lang.arpa import NEVER, ArpaEntry, read_arpa, spellings
from hubbub.lang.backoff import END_ID, ROOT, START_ID, BackoffModel, Ints
from hubbub.lang.interpolation import interpolate
from hubbub.lang.kneser_ney import estimate, prune, repeated_or_unlikely, with_fitting_backoffs, worth_keeping
from hubbub.lang.merge import MAX_MERGED, load, merge
from hubbub.lang.pieces import Segmentation, Unit, as_tokens
from hubbub.lang.settings import Ngram
from hubbub.lang.word_classes import cluster, shuffled
from hubbub.lang.words import END, START
from hubbub.text.settings import TextSettings

MAX_TOKENS = 30_000_000  # A trigram takes about 170 bytes for each.
BLOCK = 50_000  # N-grams turned into Python objects at a time.
WHOLE_DISCOUNT = 0.5  # Taken from the count of a rare word, which its pieces also predict.
CLASS_COUNTS = (20, 40, 80, 160)  # Each way to class the words errs differently, so several are mixed.
WORDS_PER_CLASS = 8  # At least. Smaller classes would only repeat the text.
SIMILAR_TOKENS = 1_000_000
SIMILAR_PRUNE = 2e-6
CLASS_WEIGHT = 0.5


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


def trained(
    sentences: Iterable[Sequence[str]], options: Ngram, segmentation: Segmentation
) -> Iterator[ArpaEntry]:
    """A word of the `segmentation` counts as its pieces. Whole, it is only a unigram."""
    ids = {START: START_ID, END: END_ID}
    tokens = array("q")
    split_words = Counter[str]()
    running_words = 0
    for sentence in filter(None, sentences):
        tokens.extend([ids.setdefault(t, len(ids)) for t in as_tokens((START, *sentence, END), segmentation)])
        split_words.update(filter(segmentation.__contains__, sentence))
        running_words += len(sentence)
        if len(tokens) > MAX_TOKENS:
            raise InputError(
                f"The language model's text is past the limit of {MAX_TOKENS:,} words. "
                "Train with a tool such as KenLM, and give its ARPA file as `lm`."
            )
    _require_words(len(tokens))
    units = list(map(Unit.of, ids))
    begins_word = np.array([unit.begins for unit in units])
    model, counts = estimate(np.asarray(tokens), len(ids), options.order, begins_word.astype(np.int64))
    keep = worth_keeping(model, counts, options.prune) if options.prune else np.ones(len(counts), bool)
    if not options.singletons:
        keep = repeated_or_unlikely(model, counts, keep)
    if not keep.all():
        model = prune(model, keep)
    if options.classes and (similar := _of_similar_sentences(np.asarray(tokens), units, options)):
        model = interpolate(model, similar, CLASS_WEIGHT)
    whole = {word: (count - WHOLE_DISCOUNT) / running_words for word, count in split_words.items()}
    model.probability[model.orders[0]][begins_word] *= 1 - sum(whole.values())
    if whole:
        model = with_fitting_backoffs(model)
    # Sorted, lest their order give away a sentence.
    unigrams = (((word,), math.log10(whole[word]), 0.0) for word in sorted(whole))
    return chain(unigrams, _entries(model, list(ids)))


def _of_similar_sentences(tokens: Ints, units: Sequence[Unit], options: Ngram) -> BackoffModel | None:
    """A model of the text that word classes make up. None if there is too little or too much to gain."""
    counts = [count for count in CLASS_COUNTS if count * WORDS_PER_CLASS <= len(units)]
    copies = SIMILAR_TOKENS // len(tokens)
    if options.order == 1 or not counts or copies < len(counts):
        return None
    random = np.random.default_rng(0)
    begins, ends = np.array([(unit.begins, unit.ends) for unit in units], np.int64).T
    # A piece may only take the place of one that has the same place in a word.
    classings = [4 * cluster(tokens, count, random) + 2 * begins + ends for count in (counts * 2)[:copies]]
    texts = [shuffled(tokens, classes, options.order, random) for classes in islice(cycle(classings), copies)]
    model, occurrences = estimate(np.concatenate(texts), len(units), options.order, begins)
    keep = worth_keeping(model, occurrences, max(options.prune, SIMILAR_PRUNE))
    # The classes of a word that was said once have learnt just that place, which they would give away.
    is_rare = np.bincount(tokens) == 1
    for level in model.orders[1:]:
        histories, words = model.split(level)
        keep[level] &= ~is_rare[words] & keep[histories]
    return prune(model, repeated_or_unlikely(model, occurrences, keep))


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
