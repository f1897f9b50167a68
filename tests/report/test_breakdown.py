import random

from hubbub.report.breakdown import group_by
from hubbub.scoring.scored_set import ScoredUtterance


def sizes(values, column="age"):
    utterances = [
        ScoredUtterance(str(n), str(n), {} if value is None else {"age": str(value)}, "CS")
        for n, value in enumerate(values)
    ]
    return [(name, len(group)) for name, group in group_by(utterances, column).items()]


def test_few_values_get_a_row_each_numbers_first_and_missing_last():
    assert sizes([10, None, "adult", 9, -5, " ", 10], "Age") == [
        ("-5", 1),
        ("9", 1),
        ("10", 2),
        ("adult", 1),
        ("(unknown)", 2),
    ]


def test_many_numbers_go_into_four_bins_of_like_size():
    expected = [("1 to 5", 5), ("6 to 10", 5), ("11 to 15", 5), ("16 to 20", 5), ("nan", 1)]
    assert sizes([*range(20, 0, -1), "nan"]) == expected


def test_a_common_value_is_never_split():
    assert sizes([1, 2, 3, 4, *[5] * 30, *["5,0"] * 30, 6, 7, 8, 9]) == [
        ("1 to 4", 4),
        ("5", 60),
        ("6 to 9", 4),
    ]


def test_numbered_speakers_are_never_binned():
    assert sizes(range(12), "speaker") == [(str(n), 1) for n in range(12)]


def test_each_range_holds_exactly_the_values_that_it_names():
    rng = random.Random(0)
    for _ in range(100):
        values = [round(rng.lognormvariate(2, 1)) - 5 for _ in range(rng.randrange(1, 60))]
        groups = sizes(values)
        assert sum(size for _, size in groups) == len(values)
        for name, size in groups:
            ends = [int(end) for end in name.split(" to ")]
            assert size == sum(ends[0] <= value <= ends[-1] for value in values)
