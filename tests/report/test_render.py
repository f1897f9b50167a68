import re
import string

from hypothesis import given, settings
from hypothesis import strategies as st

from hubbub.report.render import Bold, Table, latex, markdown

TABLE = Table(
    "Rates (%)", ["System", "WER"], [["lda_mllt", Bold("5.0")], ["語", "12.5"]], notes=["p < 0.05."]
)
awkward = given(st.text(string.punctuation + "ab \n\té", max_size=12))
seeded = settings(derandomize=True, max_examples=200, deadline=None)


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
    *_, row = markdown(Table("t", ["a"], [[text]])).splitlines()
    cell = row[1:-1].strip()
    assert re.sub(r"\\(.)", r"\1", cell) == " ".join(text.split())
    assert not re.search(r"[|*`\[\]&$\\]|<\S|\b_|_\b", re.sub(r"\\.", "a", cell))


@seeded
@awkward
def test_any_text_stays_text_in_latex(text):
    lines = latex(Table("t", ["a"], [[text]])).splitlines()
    (row,) = lines[lines.index(r"\midrule") + 1 : lines.index(r"\bottomrule")]
    harmless = r"\\[#$%&_{}]|\\text[a-z]+\{(\\char34)?\}|\{[\[\]*]?\}"
    assert not re.search(r"[\\#$%&_{}^~<>|\[*]|--", re.sub(harmless, "a", row.removesuffix(r" \\")))
