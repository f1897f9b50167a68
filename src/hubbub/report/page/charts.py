"""Plots as inline SVG. Matplotlib would take longer to import than the whole report takes to make."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from hubbub.report.page.markup import Content, Markup, tag

COLOURS = 8
"""The classes c0 to c7 of the style sheet. Anything further is grey."""
MOST_POINTS = 120
_LONGEST_LABEL = 26  # characters


@dataclass(frozen=True)
class Line:
    name: str
    points: Sequence[tuple[float, float]]
    colour: str
    dashed: bool = False


@dataclass(frozen=True)
class Dot:
    name: str
    value: float
    colour: str
    interval: tuple[float, float] | None = None


@dataclass(frozen=True)
class Axis:
    """Round numbers that span some values, laid out from pixel `start` to `end`."""

    ticks: Sequence[float]
    start: float
    end: float

    @classmethod
    def over(cls, values: Sequence[float], start: float, end: float) -> "Axis":
        low, high = min(values), max(values)
        if high - low < 1e-6 * max(1, abs(high)):
            high = low + max(1, abs(low) / 10)
        unit = 10.0 ** math.floor(math.log10((high - low) / 5))
        step = next(unit * factor for factor in (1, 2, 5, 10) if 5.001 * unit * factor >= high - low)
        return cls([step * n for n in range(math.floor(low / step), math.ceil(high / step) + 1)], start, end)

    def __call__(self, value: float) -> float:
        return self.start + (self.end - self.start) * (value - self.ticks[0]) / (
            self.ticks[-1] - self.ticks[0]
        )


def palette(names: Sequence[str]) -> dict[str, str]:
    return {name: f"c{n}" if n < COLOURS else "grey" for n, name in enumerate(dict.fromkeys(names))}


def legend(colours: Mapping[str, str]) -> Markup:
    """For names and their classes. The grey ones are only counted."""
    named = {name: colour for name, colour in colours.items() if not colour.startswith("grey")}
    if others := len(colours) - len(named):
        named[f"{others} more (point at one for its name)"] = "grey"
    return tag("p.legend", (tag(f"span.{colour}", name) for name, colour in named.items()))


def line_chart(lines: Sequence[Line], x_title: str, y_title: str) -> Content:
    drawn = [(line, points) for line in lines if (points := _thinned(line.points))]
    if not drawn:
        return None
    x = Axis.over([x for _, points in drawn for x, _ in points], 52, 300)
    y = Axis.over([y for _, points in drawn for _, y in points], 184, 10)
    parts = [
        *_x_axis(x, 10, 184, x_title),
        tag("text.middle", y_title, transform="translate(11 97)rotate(-90)"),
    ]
    for tick in y.ticks:
        parts.append(tag("line.grid", x1=x.start, x2=x.end, y1=y(tick), y2=y(tick)))
        parts.append(tag("text.end", f"{tick:zg}", x=x.start - 6, y=y(tick) + 4))
    colours = {line.name: line.colour + ".dashed" * line.dashed for line, _ in drawn}
    for line, points in reversed(
        drawn
    ):  # The first lies on top. A point is doubled, so that one alone shows.
        path = " ".join(f"{x(a):.1f},{y(b):.1f}" for a, b in (points[0], *points))
        parts.append(tag(f"polyline.{colours[line.name]}", tag("title", line.name), points=path))
    return svg(parts, 312, 222, f"{y_title} against {x_title}"), legend(colours)


def dot_chart(rows: Mapping[str, Sequence[Dot]], title: str) -> Content:
    """A labelled row for each key, on a common axis from zero."""
    rows = {name: own for name, dots in rows.items() if (own := [d for d in dots if math.isfinite(d.value)])}
    if not rows:
        return None
    left = 22 + 6.6 * min(_LONGEST_LABEL, max(map(len, rows)))
    rows = {
        name: [replace(d, interval=None) if d.interval and math.isnan(d.interval[0]) else d for d in dots]
        for name, dots in rows.items()
    }
    ends = [end for dots in rows.values() for dot in dots for end in (dot.value, *(dot.interval or ()))]
    x, bottom = Axis.over([0, *ends], left, max(300, left + 200)), 20 * len(rows) + 8
    parts = list(_x_axis(x, 0, bottom, title))
    for number, (name, dots) in enumerate(rows.items()):
        y = 20 * number + 14
        label = name if len(name) <= _LONGEST_LABEL else f"{name[:10]}…{name[11 - _LONGEST_LABEL :]}"
        parts.append(tag("text.end.label", label, x=left - 8, y=y + 4))
        spread = [end for dot in dots for end in dot.interval or (dot.value,)]
        colour = dots[0].colour if len(dots) == 1 else "grey"
        parts.append(tag(f"line.span.{colour}", x1=x(min(spread)), x2=x(max(spread)), y1=y, y2=y))
        parts += [
            tag(
                f"circle.{dot.colour}",
                tag("title", f"{dot.name}: {dot.value:.1f}"),
                cx=x(dot.value),
                cy=y,
                r=4,
            )
            for dot in dots
        ]
    return svg(parts, x.end + 12, bottom + 38, title)


def svg(parts: Content, width: float, height: float, description: str) -> Markup:
    box = f"0 0 {width:.0f} {height:.0f}"
    return tag("svg", parts, viewBox=box, width=width, role="img", aria_label=description)


def _x_axis(x: Axis, top: float, bottom: float, title: str) -> Iterator[Markup]:
    for tick in x.ticks:
        yield tag("line.grid", x1=x(tick), x2=x(tick), y1=top, y2=bottom)
        yield tag("text.middle", f"{tick:zg}", x=x(tick), y=bottom + 15)
    yield tag("text.middle", title, x=(x.start + x.end) / 2, y=bottom + 32)


def _thinned(points: Sequence[tuple[float, float]]) -> list[tuple[float, float]]:
    finite = [point for point in points if all(map(math.isfinite, point))]
    return finite[: -1 : len(finite) // MOST_POINTS + 1] + finite[-1:]
