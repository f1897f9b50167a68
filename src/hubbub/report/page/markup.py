"""Build HTML. Any string that did not come from `tag` is text, and is escaped."""

import html
from collections.abc import Iterable, Mapping

from hubbub.report.plots import GREY
from hubbub.report.render import FormattedTable


class Markup(str):
    """Text that is already escaped."""


type Content = str | Iterable[Content] | None


def tag(name: str, /, *content: Content, **attributes: str | None) -> Markup:
    """`name` may carry classes, as in `p.note`. An `_` in an attribute's name stands for `-`."""
    name, *classes = name.split(".")
    pairs = {"class": " ".join(classes) or None, **attributes}.items()
    written = "".join(
        f' {key.replace("_", "-")}="{html.escape(text)}"' for key, text in pairs if text is not None
    )
    return Markup(f"<{name}{written}>" + (name != "meta") * f"{joined(content)}</{name}>")


def joined(content: Content) -> Markup:
    if isinstance(content, str):
        return content if isinstance(content, Markup) else Markup(html.escape(content, quote=False))
    return Markup("".join(map(joined, content or ())))


def figure(title: str, *content: Content, notes: Iterable[str] = ()) -> Markup:
    note = " ".join(notes)
    return tag("figure", tag("figcaption", title), content, note and tag("p.note", note))


def folded(title: str, content: Content) -> Content:
    """Closed until it is clicked. Without content it is left out."""
    inside = joined(content)
    return inside and tag("details", tag("summary", title), inside)


def row(*figures: Content) -> Content:
    """Side by side, as far as they fit."""
    inside = joined(figures)
    return inside and tag("div.row", inside)


def table(source: FormattedTable) -> Markup:
    header, *rows = source.rows(html.escape, "<b>{}</b>")
    head = tag("tr", (tag("th", Markup(cell)) for cell in header))
    body = (tag("tr", (tag("td", Markup(cell)) for cell in cells)) for cells in rows)
    return figure(source.title, tag("div.scroll", tag("table", head, body)), notes=source.notes)


def legend(colours: Mapping[str, str]) -> Markup:
    """The grey ones are only counted. As in `line_plot`, a colour that returns is dashed."""
    named = {name: colour for name, colour in colours.items() if colour != GREY}
    if others := len(colours) - len(named):
        named[f"{others} more (point at one for its name)"] = GREY
    first = {colour: name for name, colour in reversed(named.items())}
    keys = (
        tag("span" if first[c] == name else "span.dashed", name, style=f"--c:{c}")
        for name, c in named.items()
    )
    return tag("p.legend", keys)
