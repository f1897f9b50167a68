import math
import random
import re
import statistics
import subprocess

import pytest

from hubbub.scoring.sclite import align
from hubbub.scoring.significance import MatchedPairsTest, compare, holm


def test_z_is_the_mean_difference_per_segment_over_its_standard_error():
    first = ["CSSCCCDC", "CCC", "ICC", "CC", "", "II"] * 2
    second = ["CSCCCCCC", "CCC", "CC", "SC", "I", ""] * 2
    differences = [1, 1, 1, -1, -1, 2] * 2
    (result,) = compare({"a b": first, "(é)": second})
    z = statistics.mean(differences) / statistics.stdev(differences) * len(differences) ** 0.5
    assert result == MatchedPairsTest("a b", "(é)", 12, pytest.approx(z, abs=1e-3))


def test_p_values_are_those_of_sclite_piped_to_sc_stats(tmp_path):
    rng = random.Random(1)
    references = [rng.choices("abcdefgh", k=rng.randint(1, 12)) for _ in range(450)]

    def garble(words, rate):
        return [
            new
            for word in words
            for new in (rng.choice(["", "x", word + "y"]) if rng.random() < rate else word)
        ]

    outputs = {
        name: [garble(words, rate) for words in references] for name, rate in (("a", 0.1), ("b", 0.11))
    }
    for name, lines in {"ref": references, **outputs}.items():
        (tmp_path / name).write_text("".join(f"{' '.join(line)} (s_{n})\n" for n, line in enumerate(lines)))
    pipe = "sclite -r ref trn -h a trn a -h b trn b -i spu_id -f 0 -o sgml stdout"
    pipe += " | sc_stats -p -t mapsswe -u -n -"
    report = subprocess.run(pipe, shell=True, cwd=tmp_path, capture_output=True, text=True).stdout
    theirs = float(re.search(r"MP +\|\| +a .* (0\.\d{3}) ", report)[1])

    (ours,) = compare(
        {name: align(list(zip(references, output, strict=True))) for name, output in outputs.items()}
    )
    assert 0.001 < theirs < 0.999
    assert ours.p_value == pytest.approx(theirs, abs=0.008)  # sc_stats rounds z to look it up in a table.


def test_every_pair_is_tested_even_among_flawless_and_equal_systems():
    flawless, poor = ["CCC"] * 20, ["CSC", "SSC"] * 10
    results = compare({"a": flawless, "b": poor, "c": flawless, "d": poor})
    signs = {r.first + r.second: (r.z > 0) - (r.z < 0) for r in results}
    assert signs == {"ab": -1, "ac": 0, "ad": -1, "bc": 1, "bd": 0, "cd": -1}
    p_values = {r.first + r.second: r.p_value for r in results}
    assert math.isnan(p_values.pop("ac")) and p_values.pop("bd") == 1
    assert max(p_values.values()) < 1e-6


def test_too_few_segments_or_no_variation_give_no_p_value():
    assert compare({"a": ["S"]}) == []
    for first, second in (
        ([], []),
        (["C"], ["C"]),
        (["S"], ["C"]),
        (["", "C"], ["I", "C"]),
        (["SSS", "SSS", "SSC"], ["CCC"] * 3),  # sc_stats gives z = 8.
        (["S"] * 50, ["C"] * 50),  # sc_stats gives z = 0.
    ):
        (result,) = compare({"a": first, "b": second})
        assert math.isnan(result.p_value)


def test_holm_scales_each_p_value_by_the_tests_that_remain():
    corrected = holm([0.04, math.nan, 0.01, 0.03, 0.9])
    assert corrected == pytest.approx([0.09, math.nan, 0.04, 0.09, 0.9], nan_ok=True)


def test_an_hour_long_utterance_is_compared():
    (result,) = compare({"a": ["CCCSCCCSSC" * 1000], "b": ["C" * 10_000]})
    assert result.segments == 2000
    assert result.z > 0
