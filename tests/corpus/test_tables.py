import csv

from hypothesis import given, settings
from hypothesis import strategies as st

from hubbub.corpus.tables import read_table

CELLS = st.text("aé1 ,;\"'|\t", max_size=8)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.tuples(CELLS, CELLS), max_size=4), st.sampled_from(",;\t"))
def test_what_the_csv_module_writes_is_read_back(tmp_path_factory, rows, delimiter):
    path = tmp_path_factory.getbasetemp() / "table.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows([("id", "a", "b"), *(("x", *row) for row in rows)])
    read = [(row["a"], row["b"]) for _, row in read_table(path, "utf-8", {"id": ["id"]}, ["id"])]
    assert read == [(a.strip(), b.strip()) for a, b in rows]
