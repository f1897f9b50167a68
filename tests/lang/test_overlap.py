import shutil

import pytest

from hubbub.errors import InputError
from hubbub.lang.overlap import check_overlap
from hubbub.lang.settings import LexiconSettings, Ngram
from hubbub.text.settings import TextSettings

SPLITS = {"train": [["yes", "no", "[noise]"], ["yes", "12"]], "dev": [], "test": [["yes", "maybe"]]}


def check(lm="loop", splits=SPLITS, **options):
    return "\n".join(check_overlap(LexiconSettings(**options), lm, splits, TextSettings(), "utf-8"))


def write(path, content):
    path.write_text(content, encoding="utf-8")
    return path


def test_the_report_names_unknown_words_and_numerals(tmp_path):
    report = check(Ngram(), lexicon=write(tmp_path / "lex", "YES j e s\nNO n o\n"))
    assert "25.0% of the running words in train (1 distinct), such as '12'" in report
    assert "50.0% of the running words in test (1 distinct), such as 'maybe'" in report
    assert "Numerals: 1 " in report
    assert "noise" not in report


def test_a_lexicon_and_a_model_of_another_language_are_refused_together(tmp_path):
    lm = write(tmp_path / "lm", "\\data\\\n\\1-grams:\n-99 <s>\n-1 </s>\n-1 ne\n\\end\\\n")
    with pytest.raises(InputError) as caught:
        check(lm, lexicon=write(tmp_path / "lex", "ano a n o\nno n o\n"))
    lexicon_fault, lm_fault = str(caught.value).splitlines()
    assert "only 25.0%" in lexicon_fault and "lacks 'yes', '12' and has 'ano'" in lexicon_fault
    assert "only 0.0%" in lm_fault and "has 'ne'" in lm_fault


def test_extra_text_counts_towards_the_models_words(tmp_path):
    splits = {"train": [["yes"]], "test": [["maybe"]]}
    with pytest.raises(InputError, match="training text has only"):
        check(Ngram(), splits)
    assert "lacks" not in check(Ngram(text=(write(tmp_path / "more", "Maybe."),)), splits)


def test_phones_that_only_own_entries_use_are_pointed_out(tmp_path):
    assert "check their spelling: TW" in check(pronunciations=write(tmp_path / "own", "12 TW e\n"))


def test_longer_utterances_under_isolated_are_counted():
    assert "1 dev and test utterances" in check("isolated")


@pytest.mark.skipif(not shutil.which("espeak-ng"), reason="espeak-ng is not installed")
def test_words_that_espeak_cannot_read_are_named_and_many_stop_the_run():
    report = check(splits={"train": [["やま"] * 19 + ["山"]]}, lexicon="espeak", language="ja")
    assert "5.0% of the running words in train, such as '山'" in report
    with pytest.raises(InputError, match=r"no ja pronunciation for 50\.0%"):
        check(splits={"train": [["やま", "山"]]}, lexicon="espeak", language="ja")


def test_extra_text_is_split_into_the_units_of_the_transcripts(tmp_path):
    splits = {"train": [["看", "船"]], "test": [["河", "边"]]}
    assert "lacks" not in check(Ngram(text=(write(tmp_path / "more", "去 河边"),)), splits)
