import math
import random
import shutil
from collections import Counter
from itertools import product

import pytest

from hubbub.kaldi.fst import read_fst
from hubbub.lang.arpa import read_arpa
from hubbub.lang.lexicon import Lexicon, Pronunciation, load_lexicon
from hubbub.lang.overlap import check_overlap
from hubbub.lang.pieces import Unit, as_word, by_word, is_piece
from hubbub.lang.settings import LexiconSettings, Ngram
from hubbub.lang.subwords import learn_subwords, load_segmentation
from hubbub.lang.vocabulary import Vocabulary
from hubbub.search.language import LanguageWriter
from hubbub.text.settings import TextSettings

STEMS = ["wasi", "chakra", "llakta", "runa", "mishki", "yaku", "pacha", "shimi"]
WORDS = list(map("".join, product(STEMS, ["", "kuna"], ["pi", "man", "wan", "ta"], ["", "chu", "mi"])))
UNSEEN = "wasikunapichu"
SUBWORDS = Ngram(units="subwords", pieces=30)


def write(folder, lm=SUBWORDS, pronouncing=LexiconSettings()):
    rng = random.Random(0)
    words = [word for word in WORDS if word != UNSEEN]
    text = [["kaypimi", *rng.choices(words, k=4)] for _ in range(100)]
    return LanguageWriter(text, [[UNSEEN, "kaypimi"]], TextSettings(), "utf-8", pronouncing).write(lm, folder)


@pytest.fixture(scope="module")
def language(tmp_path_factory):
    folder = tmp_path_factory.mktemp("language")
    write(folder)
    return folder


def sentences(folder, letters):
    """The token sequences of G's complete paths that spell the start of `letters`."""
    grammar = read_fst(folder / "G.fst")
    tokens = Vocabulary.read(folder / "words.txt").words
    pending = [(grammar.start, ())]
    seen = set(pending)
    while pending:
        state, path = pending.pop()
        final, first, count, _, _ = grammar.states[state].tolist()
        if math.isfinite(final):
            yield path
        for label, _, _, target in grammar.arcs[first : first + count].tolist():
            longer = (*path, tokens[label]) if label else path
            if letters.startswith(as_word(longer)) and (target, longer) not in seen:
                seen.add((target, longer))
                pending.append((target, longer))


def test_rare_words_are_split_and_frequent_ones_are_not(language):
    segmentation = load_segmentation(language)
    assert "kaypimi" not in segmentation
    assert len(segmentation) > 100
    assert all([as_word(each) for each in by_word(pieces)] == [word] for word, pieces in segmentation.items())


def test_the_grammar_spells_a_word_that_its_text_lacks(language):
    assert UNSEEN not in load_lexicon(language / "lexicon.txt").entries
    assert [UNSEEN] in [list(map(as_word, by_word(path))) for path in sentences(language, UNSEEN)]


def test_every_path_of_the_grammar_is_made_of_whole_words(language):
    paths = list(sentences(language, "wasikunapiwasita"))
    assert any(is_piece(token) for path in paths for token in path)
    for path in paths:
        units = list(map(Unit.of, path))
        assert [True, *(unit.ends for unit in units)] == [*(unit.begins for unit in units), True]


@pytest.mark.parametrize("singletons", [False, True])
def test_what_may_follow_each_history_has_a_probability_of_one(tmp_path, singletons):
    write(tmp_path, Ngram(units="subwords", pieces=30, singletons=singletons))
    weights = {
        ngram: (weight, backoff) for ngram, weight, backoff in read_arpa(tmp_path / "lm.arpa", "utf-8")
    }

    def probability(ngram):
        if ngram in weights:
            return 10 ** weights[ngram][0]
        return 10 ** weights.get(ngram[:-1], (0, 0))[1] * probability(ngram[1:])

    units = {ngram[0]: Unit.of(ngram[0]) for ngram in weights if len(ngram) == 1}
    for history in [ngram for ngram in weights if len(ngram) < 3 and ngram[-1] != "</s>"][::7]:
        allowed = [token for token, unit in units.items() if unit.begins == units[history[-1]].ends]
        assert sum(probability((*history, token)) for token in allowed) == pytest.approx(1, abs=1e-4)


def test_the_share_of_unknown_words_is_that_of_a_model_of_words(tmp_path):
    assert write(tmp_path)["oov_rate"] == write(tmp_path, Ngram(units="words"))["oov_rate"] == 50


def test_the_same_text_gives_the_same_grammar(language, tmp_path):
    write(tmp_path)
    assert (tmp_path / "G.fst").read_bytes() == (language / "G.fst").read_bytes()


@pytest.mark.parametrize("source", ["graphemes", "espeak", "file"])
def test_the_pieces_of_a_word_sound_as_the_word_does(tmp_path, source):
    if source == "espeak" and not shutil.which("espeak-ng"):
        pytest.skip("needs espeak-ng")
    listed = tmp_path / "listed"
    listed.write_text("".join(f"{word} {' '.join(word.upper().replace('H', ''))}\n" for word in WORDS[::2]))
    settings = {
        "graphemes": LexiconSettings(digraphs=("ch", "ll"), rules=("i -> e / _ #",)),
        "espeak": LexiconSettings(lexicon="espeak", language="es"),
        "file": LexiconSettings(lexicon=listed),
    }
    write(tmp_path, pronouncing=settings[source])
    entries = load_lexicon(tmp_path / "lexicon.txt").entries
    segmentation = load_segmentation(tmp_path)
    assert len(segmentation) > 100
    for word, pieces in segmentation.items():
        assert all(entries[piece][0].phones for piece in pieces)
        assert (
            tuple(phone for piece in pieces for phone in entries[piece][0].phones) == entries[word][0].phones
        )


@pytest.mark.parametrize("counts", [{"a": 1, "7": 1}, {"a": 9, "7": 9}])
def test_a_text_with_nothing_to_split_gives_no_pieces(counts):
    lexicon = Lexicon({"a": (Pronunciation(("a",)),), "7": (Pronunciation(tuple("sevenseven")),)})
    assert learn_subwords(Counter(counts), lexicon, SUBWORDS) == ({}, Lexicon({}))


@pytest.mark.parametrize(
    ("lm", "dev", "tried"),
    [(Ngram(), ["a", "new"], True), (Ngram(), ["a"], False), (Ngram(units="words"), ["a", "new"], False)],
)
def test_the_check_says_whether_a_run_will_try_subwords(lm, dev, tried):
    report = check_overlap(LexiconSettings(), lm, {"train": [["a"]], "dev": [dev]}, TextSettings(), "utf-8")
    assert any("tries subwords" in line for line in report) == tried
