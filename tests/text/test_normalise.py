import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hubbub.text.normalise import is_event, join_words, normalise
from hubbub.text.settings import TextSettings

PLAIN = TextSettings()


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("“Hello,” she said... YES,no!", "hello she said yes no"),
        ("It’s a 'well-known' fact--isn't it?", "it's a well-known fact isn't it"),
        ("a\u00a0b\u3000c\td\u200be so\u00adft", "a b c d e soft"),
        ("[Door slam] <UNIN/>, ++UM++ {laugh}yes", "[door_slam] <unin/> ++um++ {laugh} yes"),
        ("3.5% of 1,000 at 10:30, ½ € 2.", "3.5% of 1,000 at 10:30 ½ € 2"),
        ("a < b and c > d", "a b and c d"),
        ("हिन्दी भाषा। Straße ΟΔΟΣ İzmir", "हिन्दी भाषा straße οδος izmir"),
        ("می\u200cخواهم؟ col·legi", "می\u200cخواهم col·legi"),
        ("?! -", ""),
    ],
)
def test_case_and_punctuation_go_but_words_tags_and_numerals_stay(line, words):
    assert normalise(line, PLAIN) == words.split()


def test_options_suit_other_spellings():
    assert normalise("ISPARTA İyi", TextSettings(case="turkic")) == ["ısparta", "iyi"]
    assert normalise("'a:Na, ka'", TextSettings(case="keep", letters="':")) == ["'a:Na", "ka'"]
    assert normalise("(a) b,", TextSettings(punctuation="keep")) == ["(a)", "b,"]


def test_replacements_match_whole_words_in_any_case():
    text = TextSettings(replace={"OK": "okay", "21": "Twenty one", "um": "[fil]"})
    assert normalise("ok, 21 um 210", text) == ["okay", "twenty", "one", "[fil]", "210"]


def test_only_tags_are_events():
    assert all(map(is_event, ["[spk]", "<breath>", "{laugh}", "++uh++"]))
    assert not any(map(is_event, ["um", "", "+", "c++", "[", "<3", "{"]))


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text() | st.text("aÉ1 '-.,:[]<>{}+\u0301\u200d\u00ad") | st.text("זב׳'\" ˥\u200c我วั-ﬁ"))
def test_any_text_gives_stable_words_and_keeps_its_digits(line):
    words = normalise(line, PLAIN)
    assert " ".join(words).split() == words
    assert normalise(unicodedata.normalize("NFD", line), PLAIN) == words
    assert [int(c) for c in "".join(words) if c.isdecimal()] == [int(c) for c in line if c.isdecimal()]
    spoken = [word for word in words if not is_event(word)]
    assert all(normalise(word, PLAIN, whole_words=True) == [word] for word in spoken)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("ki˧tu˥, ma˥ ma˩.", "ki˧tu˥ ma˥ ma˩"),
        ("\"בארה\"ב\" קולאז׳, קולאז' ג'ז 'שלום'", "בארה״ב קולאז׳ קולאז׳ ג׳ז שלום"),
        ("क्\u200dया क्या", "क्या क्या"),
        ("كتـــاب ﻛﺘﺎﺏ ﬁne ＯＫ അവന്\u200d", "كتاب كتاب fine ok അവൻ"),
        ("ශ්\u200dරී", "ශ්\u200dරී"),
        ("我们明天去河边看船。", "我 们 明 天 去 河 边 看 船"),
        ("[笑声]我想用iPhone打3个电话给他们看看", "[笑声] 我 想 用 iphone 打 3 个 电 话 给 他 们 看 看"),
        ("วันนี้อากาศดี", "วั น นี้ อ า ก า ศ ดี"),
        ("我们 明天 去 河边", "我们 明天 去 河边"),
    ],
)
def test_words_of_any_script_stay_whole_and_have_one_spelling(line, words):
    assert normalise(line, PLAIN) == words.split()


def test_a_model_stored_without_a_version_normalises_as_it_was_trained():
    stored = TextSettings.from_stored(
        {"case": "lower", "punctuation": "remove", "letters": "", "replace": {}}
    )
    line = 'ki˧tu˥ בארה"ב קולאז׳ क्\u200dया ﬁne 我们明天去河边看船。'
    assert " ".join(normalise(line, stored)) == "ki tu בארה ב קולאז क्\u200dया ﬁne 我们明天去河边看船"
    assert TextSettings.from_stored(vars(PLAIN)) == PLAIN


def test_a_respelling_is_split_like_the_text_around_it():
    assert normalise("12 个", TextSettings(unspaced="characters", replace={"12": "十二"})) == [
        "十",
        "二",
        "个",
    ]


@pytest.mark.parametrize(
    "line", ["我想用iphone打电话给他们 [laugh] 看看好不好", "วันนี้อากาศดี", "one čaj 3.5%", ""]
)
def test_joining_words_adds_no_space_that_their_script_lacks(line):
    assert join_words(normalise(line, TextSettings(unspaced="characters"))) == line
