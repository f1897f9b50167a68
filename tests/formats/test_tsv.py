import csv
import math

import pytest

from hubbub.formats.tsv import read_tsv, write_tsv


@pytest.mark.parametrize(
    ("value", "field"),
    [
        *((text, f"'{text}") for text in ("=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", " =1", "-inf")),
        *((text, text) for text in ("-5", "-0.25", "a=b", 'a\tb"c\n=d', "a\r=b", '"=1"', "007", "ř")),
        (12.0, "12"),
        (-0.5, "-0.5"),
        (12_345_678, "12345678"),
        (1 / 3, "0.333333"),
        (math.nan, ""),
    ],
)
def test_a_field_stays_one_field_and_never_runs(tmp_path, value, field):
    write_tsv(tmp_path / "t.tsv", ["a", "b"], [[value, "end"]])
    with (tmp_path / "t.tsv").open(encoding="utf-8", newline="") as file:
        assert list(csv.reader(file, delimiter="\t")) == [["a", "b"], [field, "end"]]


def test_text_is_read_back_without_its_guard(tmp_path):
    texts = ["=1", " @a", "'tis", "-5", 'a\tb"\n', "NA", ""]
    write_tsv(tmp_path / "t.tsv", ["a", "b"], [[text, 1] for text in texts])
    assert [row["a"] for row in read_tsv(tmp_path / "t.tsv")] == texts
