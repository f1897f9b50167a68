import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hubbub.text.markup import strip_markup
from hubbub.text.normalise import normalise
from hubbub.text.settings import TextSettings


def words(transcript, **keys):
    text = TextSettings(**keys)
    return " ".join(normalise(strip_markup(transcript, text), text))


@pytest.mark.parametrize(
    ("transcript", "said"),
    [
        ("SPEAKER 1: (coughs) June sold…", "[cough] june sold"),
        ("[00:01:02] Interviewer: So (long pause) why?\nP02: No. ((laughing))", "so [pause] why no [laugh]"),
        ("Ann: yes\nBob Lee: no", "yes no"),
        ("MARY: I do", "i do"),
        ("<june sold nine> [//] old rings &=laughs", "june sold nine old rings [laughs]"),
        (
            "*CHI:\t&-um (be)cause (.) 0is doggy@c goed [: went] +... \x151_20\x15\n%mor:\tn|dog",
            "um cause doggy goed",
        ),
        ("<we go> [?] xxx", "we go [unintelligible]"),
    ],
)
def test_labels_remarks_and_chat_codes_are_no_words(transcript, said):
    assert words(transcript) == said


@pytest.mark.parametrize(
    "transcript",
    ["Note: the man (a doctor) left", "Psalm 23: he said: go", "HE SAID: GO", "<door slam> [noise] R&B [?]"],
)
def test_what_may_have_been_said_stays(transcript):
    assert strip_markup(transcript, TextSettings()) == transcript


def test_a_declared_colon_ends_no_label():
    assert words("MA: ka", letters=":", case="keep") == "MA: ka"


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from(["go", "<go on>", "[/]", "[//]", "&=laughs", "(.)", "+/.", "[* p]"])))
def test_chat_codes_never_take_a_word_with_them(tokens):
    assert words(" ".join([*tokens, "[/]"])).split().count("go") == sum("go" in token for token in tokens)
