"""Build HTML and SVG. Any string that did not come from `tag` is text, and is escaped."""

import html
from collections.abc import Iterable

from hubbub.report.render import Bold, Table


class Markup(str):
    """Text that is already escaped."""


type Content = str | Iterable[Content] | None


def tag(name: str, /, *content: Content, **attributes: str | float | None) -> Markup:
    """`name` may carry classes, as in `p.note`. An `_` in an attribute's name stands for `-`."""
    name, *classes = name.split(".")
    pairs = {"class": " ".join(classes) or None, **attributes}
    written = "".join(_attribute(key, value) for key, value in pairs.items() if value is not None)
    return Markup(f"<{name}{written}>" + (name != "meta") * f"{joined(content)}</{name}>")


def _attribute(name: str, value: str | float) -> str:
    text = html.escape(value) if isinstance(value, str) else f"{round(value, 1):g}"
    return f' {name.replace("_", "-")}="{text}"'


def joined(content: Content) -> Markup:
    if isinstance(content, str):
        return content if isinstance(content, Markup) else Markup(html.escape(content, quote=False))
    return Markup("".join(map(joined, content or ())))


def figure(title: str, *content: Content, notes: Iterable[str] = ()) -> Markup:
    note = " ".join(notes)
    return tag("figure", tag("figcaption", title), content, note and tag("p.note", note))


def folded(title: str, content: Content) -> Markup:
    """Closed until it is clicked. Without content it is left out."""
    inside = joined(content)
    return tag("details", tag("summary", title), inside) if inside else inside


def row(*figures: Content) -> Markup:
    """Side by side, as far as they fit."""
    inside = joined(figures)
    return tag("div.row", inside) if inside else inside


def table(source: Table) -> Markup:
    def line(kind: str, cells: Iterable[str]) -> Markup:
        return tag(
            "tr",
            (
                tag(kind + ".name" * (n < source.labels), tag("b", cell) if isinstance(cell, Bold) else cell)
                for n, cell in enumerate(cells)
            ),
        )

    grid = tag("table", line("th", source.header), (line("td", cells) for cells in source.rows))
    return figure(source.title, tag("div.scroll", grid), notes=source.notes)
