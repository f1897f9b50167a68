import math
import re
from xml.etree import ElementTree

import pandas as pd
import pytest

from hubbub.report.plots import COLOURS, dot_plot, line_plot


def elements(svg, name):
    return list(ElementTree.fromstring(svg).iter(f"{{http://www.w3.org/2000/svg}}{name}"))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", [r"$\frac$", "$a_1$", r"\$", "<b>&\"'", "_x", "語 ไทย हिन्दी", "בארה"])
def test_a_name_stays_text(name):
    dots = pd.DataFrame({"value": [0.0], "colour": COLOURS[0]}, [name])
    assert name in [text.text for text in elements(dot_plot(dots, "x"), "text")]
    svg = line_plot({name: pd.Series([1, 2])}, {name: COLOURS[0]}, "x", "y")
    assert [title.text for title in elements(svg, "title")] == [name]


def test_only_a_dot_with_an_interval_gets_a_bar_and_the_bar_is_to_scale():
    dots = pd.DataFrame(
        {"value": [20, 90], "low": [10, math.nan], "high": [40, math.nan], "colour": COLOURS[0]}
    )
    svg = dot_plot(dots.set_axis(["a", "b"]), "x")
    ticks = {text.text: float(text.get("x")) for text in elements(svg, "text")}
    (bars,) = (group for group in elements(svg, "g") if group.get("id", "").startswith("LineCollection"))
    ends = [float(x) for bar in bars for x in re.findall(r"[ML] ([\d.]+)", bar.get("d", ""))]
    assert ends == pytest.approx([(ticks["0"] + ticks["20"]) / 2, ticks["40"]])
