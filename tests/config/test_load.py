import contextlib
import pickle
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from hubbub.config import shapes
from hubbub.config.load import load, parse
from hubbub.config.model import Config, Corpus
from hubbub.corpus.settings import CorpusSettings, Range
from hubbub.environment import workflow_folder
from hubbub.errors import InputError
from hubbub.lang.settings import LexiconSettings, Ngram
from hubbub.system import System

PLAIN = "corpora:\n  mine:\n    path: data\n"


def test_without_systems_there_is_one_called_default(read):
    for ending in ("", "systems:\n", "systems: {}\n", "systems:\n  default:\n"):
        assert read(PLAIN + ending).systems == {"default": System()}


def test_all_problems_come_at_once_with_file_line_and_key(problems):
    found = problems(
        "corpora:\n  mine:\n    path: data\n    lexcon: x\n    format: kadli\n    lm: {order: 9}\n"
        "    path: other\nsystems:\n  a:\n    beam: 3\n  b:\n    decode:\n      beam: 12,5\n"
    )
    expected = [
        ("config.yaml, line 7: `path`", "line 3"),
        ("config.yaml, line 4: corpora.mine.lexcon: unknown key", "`lexicon`?"),
        ("config.yaml, line 5: corpora.mine.format:", "`kaldi`?"),
        ("config.yaml, line 6: corpora.mine.lm.order:", "≤ 5"),
        ("config.yaml, line 10: systems.a.beam: unknown key", "`decode`"),
        ("config.yaml, line 13: systems.b.decode.beam:", "with a point"),
    ]
    for line, (start, cause) in zip(found, expected, strict=True):
        assert line.startswith(start) and cause in line


def test_a_misspelt_required_key_is_one_problem(problems):
    assert problems("corpus: {}") == ["config.yaml, line 1: corpus: unknown key. Did you mean `corpora`?"]


def test_checks_across_keys_run_for_both_parts_of_a_corpus(problems):
    (found,) = problems("corpora:\n  mine:\n    lexicon: espeak\n")
    assert "line 2: corpora.mine" in found and "`path`" in found and "`language`" in found


def test_the_key_decides_how_a_value_is_read(read, tmp_path):
    config = read(
        "corpora:\n  2019:\n    path: 1.10\n    lexicon: espeak\n    language: no\n    g2p: no\n"
        "    lm: {prune: 1e-7}\n    breakdown: age\n    text: {replace: {2: two, no: nope}}\n"
        "    select: {test: {speaker: [007, 12], l1: no, age: {max: 12}}}\n  no: {path: x}\n"
    )
    corpus = config.corpora["2019"]
    assert list(config.corpora) == ["2019", "no"]
    assert (corpus.path, corpus.language, corpus.g2p) == (tmp_path / "1.10", "no", False)
    assert (corpus.lm, corpus.breakdown) == (Ngram(prune=1e-7), ("age",))
    assert corpus.text.replace == {"2": "two", "no": "nope"}
    assert corpus.select.test == {"speaker": ("007", 12), "l1": "no", "age": Range(max=12)}


def test_a_word_that_another_parser_made_false_is_refused(tmp_path):
    with pytest.raises(InputError, match="put quotes"):
        parse(yaml.safe_load(PLAIN + "    language: no\n"), tmp_path)


@pytest.mark.parametrize("saved", ["\ufeff" + PLAIN, PLAIN.replace("\n", "\r\n"), "---\n" + PLAIN.rstrip()])
def test_a_file_as_editors_save_it_reads_the_same(read, saved):
    assert read(saved) == read(PLAIN)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("corpora:\n\tmine: {}\n", "line 2: indented with a tab"),
        ("corpora:\n  mine:\t{}\n", "line 2: YAML does not allow a tab"),
        ("corpora:\n\xa0\xa0mine: {}\n", "line 2: indented with a no-break space"),
        ("corpora:\n  řeč: {}\n".encode("cp1250"), "line 2: this is not UTF-8"),
        (PLAIN + "   lm: loop\n", "line 4: not valid YAML"),
        (PLAIN + "\0", "line 4: remove the control"),
        (PLAIN + "    max_rejected: nan\n", "line 4: corpora.mine.max_rejected"),
        (PLAIN + "    format:\n", "found nothing"),
        (PLAIN + "    lexicon: grapheme\n", "Did you mean `graphemes`?"),
        ("", "`corpora` is missing"),
        ("corpora:\n", "at least one"),
        ("- a\n", "found a list"),
        ("corpora: &a {b: *a}", "20 deep"),
        pytest.param("[" * 1000, "20 deep", id="deep"),
        pytest.param("#" * 1_000_001, "1,000,000 bytes", id="large"),
        pytest.param(
            "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12)),
            "100,000 values",
            id="aliases",
        ),
    ],
)
def test_a_faulty_file_gets_its_cause(problems, content, expected):
    assert expected in problems(content)[0]


def test_anchors_share_keys_and_a_mapping_s_own_win(read):
    config = read("corpora:\n  a: &a {path: x, lm: loop}\n  b: {lm: isolated, <<: *a}\n")
    assert (config.corpora["b"].path, config.corpora["b"].lm) == (config.corpora["a"].path, "isolated")


def test_paths_start_at_the_config_and_keywords_are_not_paths(read, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.chdir("/")
    a, b = read(
        "corpora:\n  a: {train: [x, ../y], lexicon: graphemes, lm: {text: ~/t.txt}}\n"
        "  b: {path: /z, lexicon: ./graphemes, lm: loop}\n"
    ).corpora.values()
    assert (a.train, a.lexicon) == ((tmp_path / "x", tmp_path.parent / "y"), "graphemes")
    assert a.lm.text == tmp_path / "home" / "t.txt"
    assert (b.path, b.lexicon, b.lm) == (Path("/z"), tmp_path / "graphemes", "loop")


def test_each_layer_s_paths_start_where_it_was_written(tmp_path):
    (tmp_path / "more").mkdir()
    (tmp_path / "a.yaml").write_text(PLAIN + "    lm: loop\n")
    (tmp_path / "more" / "b.yaml").write_text("corpora: {mine: {lm: lm.arpa}}")
    files = tmp_path / "a.yaml", tmp_path / "more" / "b.yaml"
    corpus = load(*files).corpora["mine"]
    assert (corpus.path, corpus.lm) == (tmp_path / "data", tmp_path / "more" / "lm.arpa")
    moved = load(files[0], overrides={"root": "."}, cwd=tmp_path / "more")
    assert moved.corpora["mine"].path == tmp_path / "more" / "data"


def test_a_missing_root_is_named(problems):
    assert "line 4: root: there is no folder" in problems(PLAIN + "root: gone\n")[0]


@pytest.mark.parametrize("name", ["čeština", "हिन्दी", "中文", "v1.2_a-b"])
def test_names_may_be_in_any_script(tmp_path, name):
    assert list(parse({"corpora": {name: {"path": "x"}}}, tmp_path).corpora) == [name]


@pytest.mark.parametrize("name", ["", "..", "a/b", "a b", "=1+1", "-x", "a|b", "{x}", "a\n", "x" * 201])
def test_names_unfit_for_folders_or_tables_are_refused(tmp_path, name):
    with pytest.raises(InputError, match="a name "):
        parse({"corpora": {name: {"path": "x"}}}, tmp_path)


def test_names_that_differ_in_case_alone_are_refused(problems):
    assert "share a folder" in problems(PLAIN + "  Mine: {path: x}\n")[0]


def test_a_corpus_splits_into_plain_parts_that_jobs_can_receive(read, tmp_path):
    corpus = read(PLAIN + "    digraphs: [ch]\n").corpora["mine"]
    assert corpus.reading == CorpusSettings(path=tmp_path / "data")
    assert corpus.pronouncing == LexiconSettings(digraphs=("ch",))
    assert pickle.loads(pickle.dumps(corpus)) == corpus


@pytest.mark.parametrize("path", sorted(workflow_folder().glob("examples/*.yaml")), ids=lambda p: p.stem)
def test_the_examples_take_the_corpus_s_folder(path, tmp_path):
    (corpus,) = load(path, overrides={"root": tmp_path}).corpora.values()
    assert corpus.lexicon == "graphemes" or corpus.lexicon.is_relative_to(tmp_path)


def test_loading_imports_no_numeric_library():
    code = "import sys, hubbub.config.load; print({'numpy', 'pandas', 'lhotse'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


WORDS = st.sampled_from([*shapes.keys(Corpus), *shapes.keys(System), "beam", "stage", "order", "loop", "sat"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 20) | st.floats() | WORDS | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=8,
)


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.dictionaries(WORDS, VALUES, max_size=2), VALUES)
def test_any_values_give_a_config_or_an_input_error(corpus, system):
    with contextlib.suppress(InputError):
        config = parse({"corpora": {"c": {"path": "x", **corpus}}, "systems": {"s": system}}, "/")
        assert isinstance(config, Config) and all(type(s) is System for s in config.systems.values())
