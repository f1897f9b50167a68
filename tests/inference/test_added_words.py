import math
import shutil

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hubbub.api import InputError, Model
from hubbub.inference.added_words import PHRASE_COST, AddedWords, with_terms
from hubbub.inference.pronouncer import Pronouncer
from hubbub.inference.stored import StoredModel
from hubbub.inference.word_list import read_word_list
from hubbub.kaldi.fst import assemble, make_arcs
from hubbub.text.settings import TextSettings

QUICK = settings(derandomize=True, max_examples=60, deadline=None)


def parsed(source):
    return read_word_list(source, "utf-8", TextSettings(), {"k", "a", "t", "c"}.__contains__)


def grammar_of(arcs, finals):
    sources, labels, weights, targets = map(np.array, zip(*arcs, strict=True))
    return assemble(sources, make_arcs(labels, labels, weights, targets), np.array(finals), 0)


def cost_of(grammar, labels, state=0):
    """Of the cheapest path, by trying them all."""
    arcs = grammar.arcs[grammar.sources == state].tolist()
    ways = [
        weight + cost_of(grammar, labels[bool(label) :], target)
        for label, _, weight, target in arcs
        if label in (0, *labels[:1])
    ]
    return min([*ways, math.inf if labels else float(grammar.states[state]["final"])])


def test_a_list_holds_words_phrases_and_phones_in_any_of_their_layouts(tmp_path):
    lines = [
        "\ufeff# names",
        "Cat\tk a t",
        "CAT(2) c a t",
        "Tac /t a k/ # a note",
        "",
        '"New York"\t',
        "Vitamin c",
    ]
    (path := tmp_path / "names.txt").write_bytes("\r\n".join(lines).encode())
    listed = parsed(path)
    assert list(listed.terms) == [("cat",), ("tac",), ("new", "york"), ("vitamin", "c")]
    phones = {word: ["".join(each.phones) for each in entry] for word, entry in listed.given.entries.items()}
    assert phones == {"cat": ["kat", "cat"], "tac": ["tak"]}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("cat\tk æ t", "the phone 'æ'"),
        ("cat k æ t", "the phone 'æ'"),
        ("new york\tk a", "several words"),
        ("?!", "no word"),
        ("Ann, Bob, Cleo", "comma"),
        ("word " * 11, "more than 10 words"),
    ],
)
def test_a_bad_line_is_refused_with_its_number(line, cause):
    with pytest.raises(InputError, match=f"words:2: .*{cause}"):
        parsed(["fine", line])


@QUICK
@given(st.lists(st.text('kat \t/#"(2)<>,é\0', max_size=12), max_size=3))
def test_any_text_gives_terms_or_a_message(lines):
    try:
        listed = parsed(lines)
    except InputError as error:
        assert str(error).startswith("words")
    else:
        assert all(term and all(word.split() == [word] for word in term) for term in listed.terms)
        assert all((word,) in listed.terms for word in listed.given.entries)


@QUICK
@given(*[st.lists(st.lists(st.integers(2, 6), min_size=1, max_size=3), min_size=1, max_size=4)] * 2)
def test_terms_get_their_cost_in_a_deterministic_grammar_that_loses_no_sentence(terms, sentences):
    bigram = [
        (0, 0, 1, 1),
        (0, 2, 2, 2),
        (1, 2, 9, 2),
        (1, 3, 8, 1),
        (1, 4, 7, 1),
        (2, 0, 1, 1),
        (2, 3, 2, 1),
    ]
    before = grammar_of(bigram, [np.inf, 0, np.inf])
    after = with_terms(before, terms, 3)
    for term in terms:
        assert cost_of(after, term) <= 2 + 3 + PHRASE_COST * len(term) + 1e-5
    for words in sentences:
        assert cost_of(after, words) <= cost_of(before, words) + PHRASE_COST * len(words) + 1e-5
    keys = list(zip(after.sources.tolist(), after.arcs["ilabel"].tolist(), strict=True))
    assert keys == sorted(set(keys))


def test_a_grammar_of_isolated_words_stays_one():
    isolated = grammar_of([(0, 0, 228, 2), (0, 2, 1, 1), (1, 0, 228, 2), (2, 2, 1, 1)], [np.inf, 0, 1])
    grammar = with_terms(isolated, [[3]], 6)
    assert cost_of(grammar, [3]) == 1 and cost_of(grammar, [3, 3]) > 200


def test_an_added_word_is_recognised_through_rescoring_and_in_a_stream(hubbub, tiny, model, takes, tmp_path):
    phones = dict(line.split("\t")[::2] for line in (tiny / "lexicon.txt").read_text().splitlines())
    spoken = " ".join(phones[word] for word in ("ben", "took", "ten", "goats"))
    (names := tmp_path / "names.txt").write_text(f"Bentook\t{spoken}\nBold Jim\n")
    before = model.transcribe(takes[4].path).text
    done = hubbub("transcribe", tiny, takes[4].path, "--words", names)
    assert done.rows[0][1] == before.replace("ben took ten goats", "bentook") != before
    assert "Guessed pronunciations: bold /" in done.err
    assert "bentook" in list(Model.load(tiny, words=names).stream([takes[4].samples]))[-1].text
    names.write_text("fine\n1984\n")
    assert "names.txt:2: no pronunciation" in hubbub("transcribe", tiny, takes[4].path, "--words", names).err


def test_the_graph_is_compiled_as_the_run_compiled_it(demo_run, monkeypatch):
    monkeypatch.setattr("hubbub.inference.added_words.with_terms", lambda grammar, *_: grammar)
    stored = StoredModel(demo_run / "results/models/synthetic/robust")
    added = AddedWords(stored, parsed(["goats"]), Pronouncer(stored, [], "utf-8"))
    assert np.array_equal(added.language.graph.arcs, stored.graph.arcs)


def test_a_run_stores_a_calibration_that_changes_only_the_confidences(demo_run, takes, tmp_path):
    folder = shutil.copytree(demo_run / "results/models/synthetic/default", tmp_path / "model")
    card = Model.load(folder).card
    calibrated = Model.load(folder).transcribe(takes[4].path)
    (folder / "calibration.json").unlink()
    (folder / "model.json").unlink()
    card.write(folder)
    plain = Model.load(folder).transcribe(takes[4].path)
    assert [word[:3] for word in plain.words] == [word[:3] for word in calibrated.words]
    assert [word.score for word in plain.words] != [word.score for word in calibrated.words]
