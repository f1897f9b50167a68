"""Plots as SVG. Their margins are fixed, because Matplotlib's automatic layout draws everything twice."""

import html
import io
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import matplotlib
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

COLOURS = ("#0072b2", "#e08a00", "#009e73", "#cc79a7", "#56b4e9", "#d04a02", "#6a4fb3", "#8a7a1e")
"""Hues that stay apart for most colour-blind readers."""
GREY = "#a9b1ba"
_LONGEST_LABEL = 34  # characters
_STYLE: dict[Any, object] = {
    "svg.fonttype": "none",  # The browser sets the text, in any script.
    "svg.hashsalt": "hubbub",  # Ids are the same on every run.
    "text.parse_math": False,
    "font.size": 8,
    "axes.edgecolor": "none",
    "axes.formatter.useoffset": False,
    "grid.color": "#e1e5ea",
    "xtick.bottom": False,
    "ytick.left": False,
}


def palette(names: Iterable[str]) -> dict[str, str]:
    return {name: COLOURS[n] if n < len(COLOURS) else GREY for n, name in enumerate(names)}


@contextmanager
def new_axes(width: float, height: float, left: float, bottom: float) -> Iterator[Axes]:
    """The size of the axes and their margins, in points. Inside the block, no matplotlibrc has any effect."""
    with matplotlib.rc_context({**matplotlib.rcParamsDefault, **_STYLE}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        across = left + width + 10
        up = bottom + height + 4
        figure = Figure(figsize=(across / 72, up / 72))
        yield figure.add_axes((left / across, bottom / up, width / across, height / up))


def to_svg(axes: Axes, tooltips: Iterable[str] = ()) -> str:
    """The artist with the gid `tooltip-n` shows the nth of `tooltips` when it is pointed at."""
    file = io.StringIO()
    axes.figure.canvas.print_figure(
        file, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"])
    )
    svg = file.getvalue()
    for number, tooltip in enumerate(tooltips):
        svg = svg.replace(f'<g id="tooltip-{number}">', f"<g><title>{html.escape(tooltip)}</title>")
    return svg[svg.index("<svg") :]


def line_plot(lines: Mapping[str, pd.Series], colours: Mapping[str, str], x_label: str, y_label: str) -> str:
    """Each line's values against its index. A line is dashed if an earlier one has its colour."""
    with new_axes(175, 125, left=44, bottom=30) as axes:
        used: set[str] = set()
        for number, (name, line) in enumerate(lines.items()):
            style = "o" if len(line) == 1 else "--" if colours[name] in used - {GREY} else "-"
            layer = 3 - number / len(lines)  # The first lies on top.
            axes.plot(
                line.index, line.to_numpy(), style, color=colours[name], zorder=layer, gid=f"tooltip-{number}"
            )
            used.add(colours[name])
        axes.set(xlabel=x_label, ylabel=y_label)
        axes.locator_params(nbins=4, steps=[1, 2, 5, 10])
        axes.grid()
        return to_svg(axes, lines)


def dot_plot(dots: pd.DataFrame, x_label: str) -> str:
    """A row for each label of the index. The columns are `value`, `colour`, and maybe `low` and `high`."""
    rows, labels = dots.index.factorize()
    labels = [
        text if len(text) <= _LONGEST_LABEL else f"{text[:16]}…{text[17 - _LONGEST_LABEL :]}"
        for text in labels
    ]
    with new_axes(180, 15 * len(labels), left=10 + 5 * max(map(len, labels)), bottom=30) as axes:
        if "low" in dots:
            axes.hlines(rows, dots["low"], dots["high"], colors=list(dots["colour"]), alpha=0.6)
        last_first = dots[::-1]  # The first dot of a row lies on top.
        axes.scatter(
            last_first["value"], rows[::-1], s=28, c=list(last_first["colour"]), zorder=3, clip_on=False
        )
        for row, label in enumerate(labels):  # Lighter than ticks.
            axes.text(-0.04, row, label, ha="right", va="center", transform=axes.get_yaxis_transform())
        largest = dots.filter(["value", "high"]).max(axis=None)
        axes.set(xlabel=x_label, xlim=(0, 1.05 * largest or 1), ylim=(len(labels) - 0.5, -0.5), yticks=[])
        axes.locator_params("x", nbins=5, steps=[1, 2, 5, 10])
        axes.grid()
        return to_svg(axes)
