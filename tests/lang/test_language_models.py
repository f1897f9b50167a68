import itertools
import math
import random
import subprocess
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hubbub.errors import InputError
from hubbub.lang import ngrams
from hubbub.lang.arpa import read_arpa, vocabulary
from hubbub.lang.build import build_lm
from hubbub.lang.settings import Ngram
from hubbub.text.settings import TextSettings

ARPA = """A preamble that names \\data\\ and
\\1-grams:

\\data\\
ngram 1=7
ngram 2=3

\\1-grams:
-99 <s> -0.5
-0.7 </s>
-1 <UNK> -0.1
-1.2 [NOISE]
-1.3 ,
-0.6 CAFÉ -0.25
-0.5 #0

\\2-grams:
-0.1 <s> CAFÉ
-0.2 <UNK> #0
-0.3 CAFÉ </s>
\\end\\
"""
corpora = st.lists(st.lists(st.sampled_from("abcd"), min_size=1, max_size=6), min_size=1, max_size=12)
quick = settings(derandomize=True, max_examples=60, deadline=None, database=None)


class Built:
    """A built model, scored straight from the definition of the ARPA format."""

    def __init__(self, folder, lm, sentences=(), dev=(), case="lower"):
        if isinstance(lm, str) and "\n" in lm:
            (folder / "given.arpa").write_text(lm, encoding="utf-8")
            lm = folder / "given.arpa"
        self.path = folder / "lm.arpa"
        self.figures = build_lm(lm, sentences, dev, TextSettings(case=case), "utf-8", self.path)
        self.table = {words: (p, backoff) for words, p, backoff in read_arpa(self.path, "utf-8")}
        self.words = vocabulary(self.path)

    def p(self, *ngram):
        if ngram in self.table:
            return 10 ** self.table[ngram][0]
        return 10 ** self.table.get(ngram[:-1], (0, 0))[1] * self.p(*ngram[1:])

    def sentence(self, *words):
        words = ("<s>", *words, "</s>")
        return math.prod(self.p(*words[: i + 1]) for i in range(1, len(words)))

    def assert_sums_to_one(self):
        for history in [(), *(words for words in self.table if words[-1] != "</s>")]:
            assert sum(self.p(*history, word) for word in (*self.words, "</s>")) == pytest.approx(1, abs=1e-3)


def zipf_text(seed, count):
    rng = random.Random(seed)
    words, weights = [f"w{i}" for i in range(60)], [1 / (i + 1) ** 1.5 for i in range(60)]
    return [rng.choices(words, weights, k=rng.randint(1, 8)) for _ in range(count)]


def test_a_given_model_keeps_its_weights_and_loses_what_is_no_word(tmp_path):
    assert Built(tmp_path, ARPA).table == {
        ("<s>",): (-99, -0.5),
        ("</s>",): (-0.7, 0),
        ("café",): (-0.6, -0.25),
        ("#0",): (-0.5, 0),
        ("<s>", "café"): (-0.1, 0),
        ("café", "</s>"): (-0.3, 0),
    }


def test_perplexity_leaves_out_tags_and_unknown_words(tmp_path):
    figures = Built(tmp_path, ARPA, dev=[["café", "[noise]", "#0"], [], ["new", "café"]]).figures
    log = (-0.1 - 0.25 - 0.5 - 0.7) + (-0.6 - 0.3)
    assert figures == pytest.approx({"ngrams": 6, "perplexity": 10 ** (-log / 5), "oov_rate": 25})


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\\end\\", "", "cut short"),
        ("\n\\data\\", "", "no ARPA file"),
        ("-0.6 CAFÉ", "0.6 CAFÉ", "arpa:14: expected a log10 probability"),
        ("-0.6 CAFÉ", "nan CAFÉ", "arpa:14"),
        ("-0.3 CAFÉ </s>", "-0.3 CAFÉ", "arpa:20.*2 word"),
        ("\\2-grams", "\\3-grams", "arpa:17.*2-grams"),
        ("-0.7 </s>", "", "`</s>` is not under"),
        ("-0.5 #0", "-0.5 CAFÉ", "listed 2 times"),
        ("2=3", "2=900000000", "limit is 200,000,000"),
    ],
)
def test_a_faulty_model_is_refused_with_the_cause(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        Built(tmp_path, ARPA.replace(old, new))


@quick
@given(corpora, st.integers(1, 4))
def test_joining_spellings_sums_their_probabilities(tmp_path_factory, sentences, order):
    folder = tmp_path_factory.getbasetemp()
    sentences = [["a", "A"], *([word.replace("d", "A") for word in words] for words in sentences)]
    cased = Built(folder, Ngram(order=order), sentences, case="keep")
    folded = Built(folder, cased.path.read_text())
    folded.assert_sums_to_one()
    assert folded.p("a") == pytest.approx(cased.p("a") + cased.p("A"), rel=1e-4)
    if order == 2:
        for word, spellings in (("a", "aA"), ("</s>", ["</s>"])):
            joint = sum(cased.p(h) * cased.p(h, w) for h in "aA" for w in spellings)
            assert folded.p("a", word) == pytest.approx(joint / folded.p("a"), rel=1e-3)


def test_joining_spellings_keeps_a_grammar_that_does_not_sum_to_one(tmp_path):
    grammar = (
        "\\data\\\n\\1-grams:\n-99 <s>\n-1 </s>\n-1 Go -99\n-1 go -99\n\\2-grams:\n0 <s> </s>\n0 go </s>\n"
    )
    model = Built(tmp_path, grammar + "0 Go </s>\n\\end\\\n")
    assert model.sentence("go") == pytest.approx(0.2, rel=1e-4)
    assert model.sentence("go", "go") < 1e-90


@quick
@given(corpora, st.integers(1, 5), st.sampled_from([0, 1e-3, 10]))
def test_a_trained_model_sums_to_one_on_any_tiny_text(tmp_path_factory, sentences, order, prune):
    model = Built(tmp_path_factory.getbasetemp(), Ngram(order=order, prune=prune), sentences)
    model.assert_sums_to_one()
    assert model.words == sorted({word for words in sentences for word in words})
    assert all(words[:-1] in model.table for words in model.table if len(words) > 1)


def test_a_trained_model_matches_kneser_ney_worked_out_by_recursion(tmp_path):
    sentences = zipf_text(0, 400)
    padded = [("<s>", *words, "</s>") for words in sentences]
    raw = Counter(s[i : i + n] for s in padded for n in (1, 2, 3) for i in range(len(s) - n + 1))
    del raw["<s>",]
    before = Counter(ngram[1:] for ngram in raw)
    count = {g: c if len(g) == 3 or g[0] == "<s>" else before[g] for g, c in raw.items()}

    def p(*ngram):
        if not ngram:
            return 1 / sum(len(g) == 1 for g in count)
        n = Counter(c for g, c in count.items() if len(g) == len(ngram))
        y = n[1] / (n[1] + 2 * n[2])
        d = [0, 1 - 2 * y * n[2] / n[1], 2 - 3 * y * n[3] / n[2], 3 - 4 * y * n[4] / n[3]]
        rivals, seen = [c for g, c in count.items() if g[:-1] == ngram[:-1]], count.get(ngram, 0)
        return (seen - d[min(seen, 3)] + sum(d[min(c, 3)] for c in rivals) * p(*ngram[1:])) / sum(rivals)

    model = Built(
        tmp_path,
        Ngram(
            singletons=True,
        ),
        sentences,
    )
    for history, word in itertools.product([("<s>",), ("<s>", "w1"), ("w0", "w2")], ["w0", "w9", "</s>"]):
        assert model.p(*history, word) == pytest.approx(p(*history, word), rel=1e-4)


def test_pruning_shrinks_the_model_at_little_cost(tmp_path):
    train, dev = zipf_text(0, 2000), zipf_text(1, 200)
    full, pruned = (
        Built(tmp_path, Ngram(singletons=True, prune=prune), train, dev).figures for prune in (0, 1e-4)
    )
    assert pruned["ngrams"] < full["ngrams"] / 3
    assert pruned["perplexity"] < full["perplexity"] * 1.05


def test_words_come_from_training_and_extra_text_but_not_dev_or_tags(tmp_path):
    (tmp_path / "more.txt").write_text("<s> More, Text! </s>\n", encoding="utf-8")
    model = Built(
        tmp_path, Ngram(singletons=True, text=tmp_path / "more.txt"), [["a", "[laugh]", "b"], []], [["dev"]]
    )
    assert model.words == ["a", "b", "more", "text"]
    assert ("a", "b") in model.table
    assert ("<s>", "</s>") not in model.table


def test_text_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(ngrams, "MAX_TOKENS", 10)
    with pytest.raises(InputError, match="limit of 10 words"):
        Built(tmp_path, Ngram(), [["a"] * 11])


@pytest.mark.parametrize("lm", ["loop", "isolated", Ngram()])
def test_transcripts_without_words_are_refused(tmp_path, lm):
    with pytest.raises(InputError, match="no words"):
        Built(tmp_path, lm, [[], ["[noise]"]])


def test_a_loop_treats_all_words_alike(tmp_path):
    model = Built(tmp_path, "loop", [["a", "a", "b"]])
    model.assert_sums_to_one()
    assert model.sentence("a", "a") == model.sentence("b", "a")


def test_isolated_allows_exactly_one_word(tmp_path):
    model = Built(tmp_path, "isolated", [["a"], ["a"], ["b"]])
    assert model.sentence("a") == model.sentence("b") == pytest.approx(0.5)
    assert max(model.sentence(), model.sentence("a", "b")) < 1e-90


@pytest.mark.parametrize("lm", ["loop", "isolated", ARPA, Ngram(order=1), Ngram(order=5), Ngram(prune=0.01)])
def test_kaldi_compiles_every_kind_without_a_warning(tmp_path, lm):
    model = Built(tmp_path, lm, [["#0", "é"], ["é"]])
    done = subprocess.run(["arpa2fst", model.path, tmp_path / "G.fst"], capture_output=True, text=True)
    assert done.returncode == 0
    assert "WARNING" not in done.stderr


def test_an4s_model_is_read_past_its_preamble(tmp_path, shared):
    model = Built(tmp_path, shared / "an4/etc/an4.lm", dev=[["rubout", "a"]])
    assert len(model.words) == 104
    assert model.figures["perplexity"] == pytest.approx(10**2.0253)


def test_irstlms_own_format_is_refused_with_its_converter(tmp_path):
    (path := tmp_path / "lm").write_text(f"iARPA\n\n{ARPA}")
    with pytest.raises(InputError, match=r"lm:1: .*compile-lm"):
        list(read_arpa(path, "utf-8"))


def test_a_no_break_space_does_not_end_a_word(tmp_path):
    (path := tmp_path / "lm").write_text(
        "\\data\\\nngram 1=2\n\\1-grams:\n-1 10\u00a0000\n-2\tà\u00a0 -3\n\\end\\"
    )
    assert list(read_arpa(path, "utf-8")) == [(("10\u00a0000",), -1, 0), (("à\u00a0",), -2, -3)]
