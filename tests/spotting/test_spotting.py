import numpy as np
import pytest

from hubbub.corpus.utterance import WORD, Audio, Mark, Utterance
from hubbub.errors import InputError
from hubbub.frontend.settings import Frontend
from hubbub.inference.segmentation import segment
from hubbub.inference.spotter import Spotter
from hubbub.lang.keywords import most_frequent, pronounce_keywords
from hubbub.lang.lexicon import Lexicon
from hubbub.lang.settings import Keywords
from hubbub.spotting.combination import combine
from hubbub.spotting.fom import SpottingResult, SpottingThresholds
from hubbub.spotting.network import Hit, best_apart
from hubbub.text.settings import TextSettings
from hubbub.workers import Workers


def spotted(trained, *lines):
    keywords = pronounce_keywords(lines, lambda _: trained.data.lexicon, TextSettings())
    return Spotter(trained.system(), keywords, "phones", Workers())(segment(trained.test.raw, Frontend()))


@pytest.mark.parametrize(
    ("line", "said"), [("Yellow", "yellow"), ("near the", "near the"), ("/P ER P AH L/", "purple")]
)
def test_the_best_hits_of_a_word_a_phrase_or_phones_are_where_it_was_said(trained, line, said):
    hits = sorted(
        ((hit.score, n) for n, found in enumerate(spotted(trained, line)) for hit in found), reverse=True
    )
    assert all(said in " ".join(trained.test.utterances[n].words) for _, n in hits[:3])
    assert len(hits) >= 3


@pytest.mark.parametrize(
    ("line", "message"), [("/K XX/", "phone XX"), ("zebra", "no pronunciation"), ("/ /", "1 to")]
)
def test_a_keyword_that_cannot_be_spelt_is_named(trained, line, message):
    with pytest.raises(InputError, match=message):
        spotted(trained, line)


def test_frequent_keywords_are_long_enough_and_tie_alphabetically(trained):
    sentences = [["the", "the", "the", "yellow", "purple", "bridge", "yellow", "[breath]"]]
    entries = trained.data.lexicon.entries
    chosen = most_frequent(
        sentences, lambda words: Lexicon({w: entries[w] for w in words}), Keywords(frequent=2, phones=4)
    )
    assert list(chosen.entries) == ["yellow", "bridge"]


def test_the_figure_of_merit_is_htks():
    """In 0.24 hours, 10T is 2.4: so N = 2 and a = 0.4. The fifth occurrence did not align."""
    marks, audio = tuple(Mark("a", n, n + 1) for n in range(4)), Audio(None, 1, 1)
    utterances = [
        Utterance(id="", speaker="", recording="", audio=audio, duration=432, words=("a",) * n, marks=tiers)
        for n, tiers in ((4, {WORD: marks}), (1, {}))
    ]
    spans = [(0, 1), (0.2, 0.8), (1.4, 1.6), (2.6, 3.4), (3, 4)]  # true, a repeat, true, no midpoint, true
    judged = SpottingResult.of(utterances, [[Hit("a", *span, -n) for n, span in enumerate(spans)], []], ["a"])
    assert [true for *_, true in judged.hits] == [True, False, True, False, True]
    assert judged.fom == pytest.approx((20 + 40 + 0.4 * 60) / 2.4)
    assert judged.at(SpottingThresholds(adapted=0, unadapted=-2)) == pytest.approx(
        {"hit_rate": 40, "false_alarms": 1 / 0.24}
    )


def test_the_lattices_rank_known_keywords_and_leave_the_others_alone():
    network = [Hit("seven", 0, 1, -1), Hit("seven", 2, 3, -2), Hit("zorblat", 4, 5, -2)]
    lattice = [Hit("seven", 2.1, 3.1, 0.9), Hit("seven", 6, 7, 0.9), Hit("zorblat", 8, 9, 0.9)]
    in_seventy, in_both, unknown, in_lattice = combine(network, lattice, {"seven"})
    assert in_both.score > in_lattice.score > in_seventy.score
    assert (in_both.start, unknown) == (2.1, network[2])


@pytest.mark.parametrize("seed", range(20))
def test_of_hits_that_overlap_the_best_stays(seed):
    random = np.random.default_rng(seed)
    starts = random.integers(0, 40, 30)
    hits = [
        Hit(str(random.integers(2)), start, start + random.integers(1, 6), random.random())
        for start in starts
    ]
    expected = []
    for hit in sorted(hits, key=lambda hit: -hit.score):
        if not any(k.keyword == hit.keyword and k.start < hit.end and hit.start < k.end for k in expected):
            expected.append(hit)
    assert sorted(best_apart(hits)) == sorted(expected)
