"""Set a table in Markdown or LaTeX. Every string is plain text, and is escaped here."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from hubbub.files import write_text
from hubbub.formats.tsv import decimals


class Bold(str):
    """Text that stands out, such as the best figure in a column."""


@dataclass(frozen=True)
class FormattedTable:
    """A table as a reader sees it."""

    title: str
    cells: pd.DataFrame
    """Of text. The index is set flush left, and the columns flush right."""
    notes: Sequence[str] = ()

    def rows(self, escape: Callable[[str], str], bold: str) -> list[list[str]]:
        """The header and each row. `bold` is the markup of a `Bold` cell, with `{}` for its text."""
        rows = [(self.cells.index.name, *self.cells.columns), *self.cells.itertuples(name=None)]
        return [
            [(bold if isinstance(cell, Bold) else "{}").format(escape(cell)) for cell in row] for row in rows
        ]


def format_figures(figures: pd.Series, places: int = 1, best: str | None = None) -> pd.Series:
    """`best` is "min" or "max". That figure is bold if there is another to compare it with."""
    bold = figures.agg(best) if best and figures.count() > 1 else None
    cells = [(Bold if figure == bold else str)(decimals(figure, places)) for figure in figures]
    return pd.Series(cells, figures.index, dtype=object)  # A column of pandas' own strings may drop `Bold`.


def commonest(
    title: str, heading: str, counts: Counter[str], most: int, notes: Sequence[str] = ()
) -> FormattedTable:
    cells = pd.DataFrame(counts.most_common(most), columns=[heading, "Count"]).set_index(heading)
    return FormattedTable(title, cells.map("{:,}".format), notes)


def format_p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else decimals(p, 3)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def write_view(tables: Sequence[FormattedTable], folder: Path, name: str) -> None:
    """Write `name`.md and `name`.tex."""
    write_text(folder / f"{name}.md", "\n".join(map(markdown, tables)))
    preamble = "% Needs \\usepackage{booktabs}, and XeLaTeX or LuaLaTeX for scripts other than Latin.\n"
    write_text(folder / f"{name}.tex", "\n".join([preamble, *map(latex, tables)]))


def markdown(table: FormattedTable) -> str:
    """Columns are padded, so that the text also reads well in a terminal."""
    header, *rows = table.rows(_escape_markdown, "**{}**")
    widths = [max(3, *map(_width, column)) for column in zip(header, *rows, strict=True)]
    rule = ["-" * widths[0], *(":".rjust(width, "-") for width in widths[1:])]
    lines = []
    for row in (header, rule, *rows):
        gaps = [" " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)]
        figures = [gap + cell for gap, cell in zip(gaps[1:], row[1:], strict=True)]
        lines.append(f"| {' | '.join([row[0] + gaps[0], *figures])} |")
    paragraphs = [
        f"## {_escape_markdown(table.title)}",
        "\n".join(lines),
        *map(_escape_markdown, table.notes),
    ]
    return "\n\n".join(paragraphs) + "\n"


def latex(table: FormattedTable) -> str:
    header, *rows = (" & ".join(row) + r" \\" for row in table.rows(_escape_latex, r"\textbf{{{}}}"))
    columns = "l" + "r" * len(table.cells.columns)
    caption = _escape_latex(" ".join([f"{table.title}.", *table.notes]))
    lines = [
        r"\begin{table}[htbp]",
        r"\centering",
        rf"\caption{{{caption}}}",
        rf"\begin{{tabular}}{{{columns}}}",
        r"\toprule",
        header,
        r"\midrule",
        *rows,
        r"\bottomrule",
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _one_line(text: str) -> str:
    return re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", text).strip()


# An underscore between letters, and a `<` before a space, mean nothing to Markdown and stay readable.
_MARKDOWN_SYNTAX = re.compile(r"[\\`*\[\]|&~$#>]|<(?! )|(?<![^\W_])_|_(?![^\W_])")


def _escape_markdown(text: str) -> str:
    return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", _one_line(text))


_LATEX_SYNTAX = str.maketrans(
    {
        **{character: f"\\{character}" for character in "#$%&_{}"},
        # At the start of a row, these would be read as part of the command that ends the row before.
        **{character: f"{{{character}}}" for character in "[]*"},
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        '"': r"\texttt{\char34}",
    }
)


def _escape_latex(text: str) -> str:
    """Also parts `--`, `''` and `,,`, which fonts would join into one sign."""
    return re.sub(r"([-',])(?=\1)", r"\1{}", _one_line(text).translate(_LATEX_SYNTAX))


def _width(text: str) -> int:
    """In a terminal's columns."""
    shown = (character for character in text if not unicodedata.combining(character))
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in shown)
