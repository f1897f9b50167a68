import pytest

from hubbub.lang.lexicon import Lexicon, Pronunciation
from hubbub.lang.settings import Stress
from hubbub.lang.stress import find_vowels, restress


@pytest.mark.parametrize(
    ("vowels", "rule", "expected"),
    [
        ("tree", "marks", "AH0 N D ER2 S T AE1 N D"),
        ("merged", "marks", "AH N D ER S T AE N D"),
        ("units", "marks", "AH N D ER S T ˈAE N D"),
        ("units", "penultimate", "AH N D ˈER S T AE N D"),
        ("units", "first", "ˈAH N D ER S T AE N D"),
        ("tree", "last", "AH N D ER S T AE1 N D"),
    ],
)
def test_stress_is_placed_by_the_marks_or_by_rule(vowels, rule, expected):
    lexicon = Lexicon({"w": (Pronunciation(("AH0", "N", "D", "ER2", "S", "T", "AE1", "N", "D")),)})
    [pronunciation] = restress(lexicon, Stress(vowels=vowels, rule=rule)).entries["w"]
    assert " ".join(pronunciation.phones) == expected


def test_vowels_are_known_by_their_letters_unless_they_are_given():
    assert find_vowels(["Y", "AA1", "ˈə", "ů", "r", "y", "ж", "я"]) == {"AA", "ə", "ů", "y", "я"}
    assert find_vowels(["a", "r"], ["r"]) == {"r"}


def test_lexicons_that_disagree_on_monosyllables_come_to_agree():
    def restressed(*phones):
        return (
            restress(Lexicon({"w": (Pronunciation(phones),)}), Stress(rule="monosyllables"))
            .entries["w"][0]
            .phones
        )

    assert restressed("K", "AH0", "T") == restressed("K", "AH1", "T") == ("K", "AH1", "T")
    assert restressed("AH0", "B", "AW1", "T") == ("AH", "B", "AW1", "T")
