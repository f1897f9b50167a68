"""Set a table in Markdown or LaTeX. Every string is plain text, and is escaped here."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from hubbub.files import write_text
from hubbub.scoring.tsv import decimals


class Bold(str):
    """Text that stands out, such as the best figure in a column."""


@dataclass(frozen=True)
class Table:
    """A table as a reader sees it."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    labels: int = 1
    """How many columns hold names, set flush left. The figures after them are set flush right."""
    notes: Sequence[str] = ()


def probability(p: float) -> str:
    return "< 0.001" if p < 0.001 else decimals(p, 3)


def write_view(tables: Sequence[Table], folder: Path, name: str) -> None:
    """Write `name`.md and `name`.tex."""
    write_text(folder / f"{name}.md", "\n".join(map(markdown, tables)))
    preamble = "% Needs \\usepackage{booktabs}, and XeLaTeX or LuaLaTeX for scripts other than Latin.\n"
    write_text(folder / f"{name}.tex", "\n".join([preamble, *map(latex, tables)]))


def markdown(table: Table) -> str:
    """Columns are padded, so that the text also reads well in a terminal."""
    header, *rows = _cells(table, _escape_markdown, "**{}**")
    widths = [max(3, *map(_width, column)) for column in zip(header, *rows, strict=True)]
    rule = ["-" * width if n < table.labels else "-" * (width - 1) + ":" for n, width in enumerate(widths)]

    def line(cells: Sequence[str]) -> str:
        gaps = (" " * (width - _width(cell)) for cell, width in zip(cells, widths, strict=True))
        padded = (
            cell + gap if n < table.labels else gap + cell
            for n, (cell, gap) in enumerate(zip(cells, gaps, strict=True))
        )
        return f"| {' | '.join(padded)} |"

    body = "\n".join(map(line, [header, rule, *rows]))
    return (
        "\n\n".join([f"## {_escape_markdown(table.title)}", body, *map(_escape_markdown, table.notes)]) + "\n"
    )


def latex(table: Table) -> str:
    header, *rows = (" & ".join(row) + r" \\" for row in _cells(table, _escape_latex, r"\textbf{{{}}}"))
    columns = "l" * table.labels + "r" * (len(table.header) - table.labels)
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


def _cells(table: Table, escape: Callable[[str], str], bold: str) -> list[list[str]]:
    return [
        [bold.format(escape(cell)) if isinstance(cell, Bold) else escape(cell) for cell in row]
        for row in (table.header, *table.rows)
    ]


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
