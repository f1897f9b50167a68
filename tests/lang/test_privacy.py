import random
from itertools import islice, product

import pytest

from hubbub.kaldi.fst import read_fst
from hubbub.lang.pieces import as_word, by_word
from hubbub.lang.settings import LexiconSettings, Ngram
from hubbub.lang.subwords import load_segmentation
from hubbub.lang.vocabulary import Vocabulary
from hubbub.search.language import LanguageWriter
from hubbub.text.settings import TextSettings

SECRET = ["zofia", "hid", "w0", "ledger", "under", "w1", "w2", "mill"]
COMMON = [f"w{n}" for n in range(40)]
RARE = list(
    map("".join, product(["zo", "hi", "led", "un", "mi"], ["fi", "d", "ge", "l"], ["a", "r", "er", "s"]))
)
"""They share their pieces with the words of the secret."""


def longest_retracing(folder, seed, options, words=COMMON):
    """The most words of the secret in a row that the likeliest arcs give, from any state of G."""
    rng = random.Random(seed)
    words = [word for word in words if word in COMMON or word not in SECRET]
    weights = [1 / (n + 1) for n in range(len(words))]
    text = [rng.choices(words, weights, k=rng.randint(3, 9)) for _ in range(300)]
    LanguageWriter([*text, SECRET], [], TextSettings(), "utf-8", LexiconSettings()).write(options, folder)
    labels = Vocabulary.read(folder / "words.txt")
    graph = read_fst(folder / "G.fst")

    def walk(state):
        while True:
            _, first, count, epsilons, _ = graph.states[state].tolist()
            arcs = graph.arcs[first + epsilons : first + count]
            if not len(arcs):
                return
            best = arcs[arcs["weight"].argmin()]
            state = best["next"]
            yield labels.words[best["olabel"]]

    walks = [" ".join(map(as_word, by_word(islice(walk(state), 30)))) for state in range(len(graph.states))]
    runs = (SECRET[a:b] for a in range(len(SECRET)) for b in range(a + 1, len(SECRET) + 1))
    secret_runs = (run for run in runs if any(word not in words for word in run))
    return max((len(run) for run in secret_runs if any(" ".join(run) in each for each in walks)), default=0)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("order", [2, 3, 5])
def test_the_likeliest_arcs_give_no_word_of_a_sentence_that_was_said_once(tmp_path, seed, order):
    assert longest_retracing(tmp_path, seed, Ngram(order=order)) == 0


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("order", [2, 3, 5])
def test_with_subwords_they_give_no_two_of_its_words_in_a_row(tmp_path, seed, order):
    """Common pieces may happen to spell a single word, which the lexicon lists in any case."""
    options = Ngram(order=order, units="subwords", pieces=15)
    assert longest_retracing(tmp_path, seed, options, COMMON + RARE) < 2
    assert {"zofia", "ledger", "under"} <= load_segmentation(tmp_path).keys()


@pytest.mark.parametrize("units", ["words", "subwords"])
def test_with_singletons_they_give_the_sentence(tmp_path, units):
    assert longest_retracing(tmp_path, 0, Ngram(order=5, units=units, pieces=15, singletons=True)) >= 6


@pytest.mark.parametrize("seed", range(2))
def test_word_classes_do_not_bring_the_sentence_back(tmp_path, seed):
    many = COMMON + [f"v{n}" for n in range(500)]
    assert longest_retracing(tmp_path, seed, Ngram(), many) == 0
    assert len(read_fst(tmp_path / "G.fst").arcs) > 10_000, "the classes are at work"
