"""The sections that plot training, the word penalty and keyword spotting."""

import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from hubbub.report.page.charts import Line, line_chart
from hubbub.report.page.markup import Content, figure, folded, row, tag
from hubbub.report.page.run import Run
from hubbub.report.page.stored import read_tsv
from hubbub.report.wer_view import place

_PENALTY_PLOTS = {"accuracy": "Word accuracy", "del": "Deletions", "ins": "Insertions"}


def training(run: Run, corpus: str) -> Iterator[Content]:
    """A plot for each stage. Systems that share a model share a line."""
    users: defaultdict[str, dict[Path, list[str]]] = defaultdict(dict)
    for system in run.systems:
        for stage, folder in run.stages.get((corpus, system), ()):
            users[stage].setdefault(folder, []).append(system)
    plots = []
    for stage, models in users.items():
        colours = run.colours([own[0] for own in models.values()])
        lines = [
            Line(
                first + f" and {len(others)} more" * bool(others),
                list(enumerate(json.loads((folder / "curve.json").read_bytes()), 1)),
                colours[first],
            )
            for folder, (first, *others) in models.items()
        ]
        if chart := line_chart(lines, "iteration", "log-likelihood per frame"):
            plots.append(figure(stage, chart))
    if plots:
        yield row(plots)
        yield tag("p.note", "Likelihoods compare only between models of the same features and audio.")


def penalties(run: Run, corpus: str) -> Iterator[Content]:
    for number, test in enumerate(run.tests(corpus)):
        folders = {system: run.cell(test, system).folder for system in run.ranked(test)}
        curves = {
            system: points
            for system, folder in folders.items()
            if folder and (points := list(read_tsv(folder / "penalty_curve.tsv")))
        }
        plots = []
        for column, title in _PENALTY_PLOTS.items():
            lines = [
                Line(system, [_point(p, "word_penalty", column) for p in curves[system]], colour)
                for system, colour in run.colours(curves).items()
            ]
            if chart := line_chart(lines, "word penalty", "% of the test words"):
                plots.append(figure(f"{title} on {place(test)}", chart))
        yield folded(place(test), row(plots)) if number else row(plots)


def spotting(run: Run, corpus: str) -> Iterator[Content]:
    """ROC curves. Each system's second method is dashed."""
    curves: defaultdict[str, dict[str, list[tuple[float, float]]]] = defaultdict(dict)
    for cell in (cell for cell in run.cells if (cell.corpus, cell.split) == (corpus, "test")):
        for line in (line for folder in cell.extras for line in read_tsv(folder / "roc.tsv")):
            points = curves[cell.system].setdefault(line["method"], [])
            points.append(_point(line, "false_alarms", "hit_rate"))
    lines = [
        Line(f"{system}, {method}", points, colour, number > 0)
        for system, colour in run.colours(curves).items()
        for number, (method, points) in enumerate(curves[system].items())
    ]
    if chart := line_chart(lines, "false alarms per keyword and hour", "hit rate (%)"):
        yield figure("Keyword spotting: ROC on test", chart)


def _point(line: dict[str, str], x: str, y: str) -> tuple[float, float]:
    return float(line[x] or "nan"), float(line[y] or "nan")
