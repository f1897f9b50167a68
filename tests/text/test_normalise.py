import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hubbub.text.normalise import is_event, normalise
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
@given(st.text() | st.text("aÉ1 '-.,:[]<>{}+\u0301\u200d\u00ad"))
def test_any_text_gives_stable_words_and_keeps_its_digits(line):
    words = normalise(line, PLAIN)
    assert " ".join(words).split() == words
    assert normalise(unicodedata.normalize("NFD", line), PLAIN) == words
    assert [c for c in "".join(words) if c.isdecimal()] == [c for c in line if c.isdecimal()]
    spoken = [word for word in words if not is_event(word)]
    assert all(normalise(word, PLAIN) == [word] for word in spoken)
