import math
import random
import re
from functools import cache
from itertools import product

import pytest

from hubbub.errors import InputError
from hubbub.scoring import sclite
from hubbub.scoring.errors import ErrorCounts
from hubbub.scoring.sclite import align, count_errors, run_sclite


def read_trn(path):
    lines = path.read_text().lower().splitlines()  # sclite made its expected result with case folded.
    return {line.split()[-1].strip("()"): line.rsplit("(", 1)[0] for line in lines}


def readings(reference):
    """Every word sequence that a reference with `{ a / b }` and the empty word `@` allows."""
    parts = re.split(r"\{(.*?)\}", reference)
    choices = [part.split("/") if n % 2 else [part] for n, part in enumerate(parts)]
    return [[word for word in " ".join(choice).split() if word != "@"] for choice in product(*choices)]


def cost(counts):
    return 4 * counts.sub + 3 * (counts.deleted + counts.ins)


@pytest.fixture
def csrnab(shared):
    folder = shared / "formats/sctk"
    rows = re.findall(r"\| (4t\d|Sum) +\|([\d ]+)\|([\d ]+)\|", (folder / "csrnab.expected.raw").read_text())
    expected = {
        name: ErrorCounts(int(size.split()[1]), *map(int, errors.split()[1:4])) for name, size, errors in rows
    }
    assert len(expected) == 4
    return read_trn(folder / "csrnab.ref"), read_trn(folder / "csrnab.hyp"), expected


def by_speaker(counts):
    totals = {"Sum": sum(counts.values(), ErrorCounts())}
    for name, one in counts.items():
        totals[name[:3]] = totals.get(name[:3], ErrorCounts()) + one
    return totals


def test_csrnab_in_sclites_own_syntax_gives_nists_counts(csrnab):
    references, hypotheses, expected = csrnab
    alignments = run_sclite([(references[name].split(), hypotheses[name].split()) for name in references])
    assert by_speaker(dict(zip(references, map(ErrorCounts.of, alignments), strict=True))) == expected


def test_csrnab_as_plain_words_gives_nists_counts_on_the_best_readings(csrnab):
    references, hypotheses, expected = csrnab
    counts = {
        name: min(count_errors([(words, hypotheses[name].split()) for words in readings(text)]), key=cost)
        for name, text in references.items()
    }
    assert by_speaker(counts) == expected


@pytest.mark.parametrize(
    "word",
    [
        "{",
        "}",
        "/",
        "@",
        "(uh)",
        ";;",
        "**",
        "*",
        'a"b',
        "a,b:c",
        "a;b",
        "\\",
        "ab-",
        "žluť",
        "語",
        "x" * 20_000,
    ],
    ids=lambda word: ascii(word[:5]),
)
def test_any_word_counts_as_one_word(word):
    pairs = [([word, "a"], [word, "a"]), ([word, "a"], ["a"]), (["a"], ["a", word]), ([word], ["b"])]
    assert align(pairs) == ["CC", "DC", "CI", "S"]


def test_case_is_left_to_normalisation():
    assert align([(["Polish"], ["polish"])]) == ["S"]


def test_empty_sides_count():
    assert count_errors([([], []), ([], ["a"]), (["a", "b"], [])]) == [
        ErrorCounts(),
        ErrorCounts(ins=1),
        ErrorCounts(words=2, deleted=2),
    ]
    assert count_errors([]) == []


def test_event_tags_are_no_words_on_either_side():
    assert count_errors([(["[breath]", "a", "++um++"], ["<unk>", "a", "<noise>"])]) == [ErrorCounts(words=1)]


def test_alignments_have_the_least_cost_and_keep_their_order_across_calls(monkeypatch):
    @cache
    def least(reference, hypothesis):
        if not reference or not hypothesis:
            return 3 * len(reference + hypothesis)
        return min(
            least(reference[1:], hypothesis[1:]) + 4 * (reference[0] != hypothesis[0]),
            least(reference[1:], hypothesis) + 3,
            least(reference, hypothesis[1:]) + 3,
        )

    monkeypatch.setattr(sclite, "WORDS_PER_CALL", 2500)
    rng = random.Random(0)
    pairs = [tuple(tuple(rng.choices("abc", k=rng.randrange(9))) for _ in "rh") for _ in range(700)]
    for (reference, hypothesis), counts in zip(pairs, count_errors(pairs), strict=True):
        assert counts.words == len(reference)
        assert counts.words - counts.deleted + counts.ins == len(hypothesis)
        assert cost(counts) == least(reference, hypothesis)


def test_a_long_line_is_read_whole():
    words = [f"word{n}" for n in range(sclite.MAX_SCORED_WORDS)]
    assert count_errors([(words, words[-3:])]) == [ErrorCounts(len(words), deleted=len(words) - 3)]


def test_an_utterance_past_the_limit_is_refused():
    with pytest.raises(InputError, match=r"begins 'la la .* 12,001 words.*segments"):
        count_errors([(["la"] * 12_001, [])])


def test_counts_add_and_give_a_rate():
    total = ErrorCounts(6, 1, 0, 1) + ErrorCounts(4, 0, 2, 0)
    assert (total, total.errors, total.wer) == (ErrorCounts(10, 1, 2, 1), 4, 40)
    assert math.isnan(ErrorCounts(ins=1).wer)
