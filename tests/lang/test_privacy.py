import random

import pytest

from hubbub.lang.arpa import vocabulary
from hubbub.lang.build import build_lm
from hubbub.lang.settings import Ngram
from hubbub.lang.vocabulary import Vocabulary
from hubbub.search.graphs import arpa_graph
from hubbub.text.settings import TextSettings

SECRET = ["zofia", "hid", "w0", "ledger", "under", "w1", "w2", "mill"]


def longest_retracing(tmp_path, seed, options):
    """The most words of the secret in a row that the likeliest arcs give, from any state of G."""
    rng, words = random.Random(seed), [f"w{n}" for n in range(40)]
    text = [rng.choices(words, [1 / (n + 1) for n in range(40)], k=rng.randint(3, 9)) for _ in range(300)]
    build_lm(options, [*text, SECRET], [], TextSettings(), "utf-8", tmp_path / "arpa")
    labels = Vocabulary(("<eps>", "<unk>", *vocabulary(tmp_path / "arpa")))
    graph = arpa_graph(tmp_path / "arpa", labels, text)

    def walk(state):
        for _ in SECRET:
            _, first, count, epsilons, _ = graph.states[state].tolist()
            arcs = graph.arcs[first + epsilons : first + count]
            if not len(arcs):
                return
            best = arcs[arcs["weight"].argmin()]
            state = best["next"]
            yield labels.words[best["olabel"]]

    walks = [" ".join(walk(state)) for state in range(len(graph.states))]
    runs = (SECRET[a:b] for a in range(len(SECRET)) for b in range(a + 1, len(SECRET) + 1))
    secret_runs = (run for run in runs if any(word not in words for word in run))
    return max((len(run) for run in secret_runs if any(" ".join(run) in each for each in walks)), default=0)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("order", [2, 3, 5])
def test_the_likeliest_arcs_give_no_word_of_a_sentence_that_was_said_once(tmp_path, seed, order):
    assert longest_retracing(tmp_path, seed, Ngram(order=order)) == 0


def test_with_singletons_they_give_the_sentence(tmp_path):
    assert longest_retracing(tmp_path, 0, Ngram(singletons=True)) >= 6
