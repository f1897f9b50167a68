import re
import string

import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from hubbub.report.render import Bold, FormattedTable, latex, markdown

CELLS = pd.DataFrame(
    {"WER": [Bold("5.0"), "12.5"]}, pd.Index(["lda_mllt", "語"], name="System"), dtype=object
)
TABLE = FormattedTable("Rates (%)", CELLS, ["p < 0.05."])
awkward = given(st.text(string.punctuation + "ab \n\té", max_size=12))
seeded = settings(derandomize=True, max_examples=200, deadline=None)


def one_cell(text):
    return FormattedTable("t", pd.DataFrame(index=pd.Index([text], name="a")))


def test_markdown_lines_up_in_a_terminal():
    assert markdown(TABLE).splitlines() == [
        "## Rates (%)",
        "",
        "| System   |     WER |",
        "| -------- | ------: |",
        "| lda_mllt | **5.0** |",
        "| 語       |    12.5 |",
        "",
        "p < 0.05.",
    ]


def test_latex_is_a_booktabs_table():
    lines = latex(TABLE).splitlines()
    assert r"\caption{Rates (\%). p \textless{} 0.05.}" in lines
    assert r"\begin{tabular}{lr}" in lines
    assert lines[lines.index(r"\midrule") + 1] == r"lda\_mllt & \textbf{5.0} \\"


@seeded
@awkward
def test_any_text_stays_text_in_markdown(text):
    *_, row = markdown(one_cell(text)).splitlines()
    cell = row[1:-1].strip()
    assert re.sub(r"\\(.)", r"\1", cell) == " ".join(text.split())
    assert not re.search(r"[|*`\[\]&$\\]|<\S|\b_|_\b", re.sub(r"\\.", "a", cell))


@seeded
@awkward
def test_any_text_stays_text_in_latex(text):
    lines = latex(one_cell(text)).splitlines()
    (row,) = lines[lines.index(r"\midrule") + 1 : lines.index(r"\bottomrule")]
    harmless = r"\\[#$%&_{}]|\\text[a-z]+\{(\\char34)?\}|\{[\[\]*]?\}"
    assert not re.search(r"[\\#$%&_{}^~<>|\[*]|--", re.sub(harmless, "a", row.removesuffix(r" \\")))
