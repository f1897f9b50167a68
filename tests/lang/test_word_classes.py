import random
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

from hubbub.lang import ngrams
from hubbub.lang.backoff import END_ID, ROOT, START_ID
from hubbub.lang.build import build_lm
from hubbub.lang.interpolation import interpolate
from hubbub.lang.kneser_ney import estimate
from hubbub.lang.settings import Ngram
from hubbub.lang.word_classes import cluster, shuffled
from hubbub.text.settings import TextSettings


def random_text(rng, size, sentences):
    rows = [range(2, size), *(rng.integers(2, size, rng.integers(1, 6)) for _ in range(sentences))]
    return np.concatenate([[START_ID, *row, END_ID] for row in rows])


def class_bigram_likelihood(tokens, classes):
    pairs, sizes = Counter(pairwise(classes[tokens])), Counter(classes[tokens])
    return sum(n * np.log(n) for n in pairs.values()) - 2 * sum(n * np.log(n) for n in sizes.values())


def distribution(model, history):
    node = np.array([ROOT])
    for word in history:
        node = model.step(node, np.array([word]))[1]
    return model.step(np.repeat(node, model.size), np.arange(model.size))[0]


@pytest.mark.parametrize("seed", range(5))
def test_no_word_would_make_the_text_likelier_in_another_class(seed):
    rng = np.random.default_rng(seed)
    tokens = random_text(rng, 12, 40)
    classes = cluster(tokens, 3, rng)
    reached = class_bigram_likelihood(tokens, classes)
    for word in range(2, 12):
        for other in range(2, 5):
            moved = np.where(np.arange(12) == word, other, classes)
            assert class_bigram_likelihood(tokens, moved) <= reached + 1e-9


def test_shuffling_keeps_each_places_class_and_each_words_count():
    rng = np.random.default_rng(0)
    tokens = random_text(rng, 300, 200)
    classes = cluster(tokens, 4, rng)
    text = shuffled(tokens, classes, 4, rng)
    np.testing.assert_array_equal(classes[text], classes[tokens])
    np.testing.assert_array_equal(np.sort(text), np.sort(tokens))
    assert np.mean((text == tokens)[tokens > END_ID]) == pytest.approx(0.25, abs=0.06)


@pytest.mark.parametrize(("seed", "orders"), [(0, (3, 3)), (1, (2, 3)), (2, (4, 1))])
def test_a_mixture_sums_to_one_and_gives_its_ngrams_the_weighted_mean(seed, orders):
    rng = np.random.default_rng(seed)
    texts = [random_text(rng, 9, 15) for _ in orders]
    first, second = (estimate(text, 9, order)[0] for text, order in zip(texts, orders, strict=True))
    mixed = interpolate(first, second, 0.3)
    for text in np.split(texts[0], np.flatnonzero(texts[0] == START_ID)[1:]):
        for n in range(1, len(text)):
            one, other, both = (distribution(model, text[:n]) for model in (first, second, mixed))
            assert both.sum() == pytest.approx(1)
            if orders[0] == max(orders):
                assert both[text[n]] == pytest.approx(0.7 * one[text[n]] + 0.3 * other[text[n]])


def test_classes_predict_sentences_of_a_known_pattern_better(tmp_path, monkeypatch):
    monkeypatch.setattr(ngrams, "SIMILAR_TOKENS", 100_000)
    rng = random.Random(0)
    sentences = [[f"{part}{rng.randrange(50)}" for part in "abcd"] for _ in range(500)]

    def perplexity(options):
        figures = build_lm(
            options, sentences[:400], sentences[400:], TextSettings(), "utf-8", tmp_path / "lm"
        )
        return figures["perplexity"]

    assert perplexity(Ngram()) < 0.8 * perplexity(Ngram(classes=False))
