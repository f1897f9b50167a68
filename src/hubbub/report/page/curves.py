"""The sections that plot training, the word penalty and keyword spotting."""

import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from hubbub.report.page.markup import Content, Markup, figure, folded, legend, row, tag
from hubbub.report.page.run import RunResults
from hubbub.report.plots import line_plot

_PENALTY_PLOTS = {"accuracy": "Word accuracy", "del": "Deletions", "ins": "Insertions"}


def training(run: RunResults, corpus: str) -> Iterator[Content]:
    """A plot for each stage. Systems that share a model share a line."""
    stages: defaultdict[str, dict[Path, list[str]]] = defaultdict(dict)
    for (trained_on, system), folders in run.stages.items():
        for stage, folder in folders if trained_on == corpus else ():
            stages[stage].setdefault(folder, []).append(system)
    plots = []
    for stage, models in stages.items():
        lines = []
        for folder, (first, *others) in models.items():
            curve = pd.Series(dict(enumerate(json.loads((folder / "curve.json").read_bytes()), 1)))
            lines.append((first, f" and {len(others)} more" if others else "", curve))
        plots.append(_plot(run, stage, lines, "iteration", "log-likelihood per frame"))
    if any(plots):
        yield row(plots)
        yield tag("p.note", "Likelihoods compare only between models of the same features and audio.")


def penalties(run: RunResults, corpus: str) -> Iterator[Content]:
    for number, test in enumerate(run.tests(corpus)):
        files = {
            experiment.system: experiment.folder / "penalty_curve.tsv"
            for experiment in run.ranked(test)
            if experiment.folder
        }
        curves = {
            s: pd.read_table(file, index_col="word_penalty") for s, file in files.items() if file.exists()
        }
        plots = []
        for column, title in _PENALTY_PLOTS.items():
            lines = [(system, "", curve[column]) for system, curve in curves.items()]
            plots.append(_plot(run, f"{title} on {test.name}", lines, "word penalty", "% of the test words"))
        yield folded(test.name, row(plots)) if number else row(plots)


def spotting(run: RunResults, corpus: str) -> Content:
    """An ROC curve for each system and method."""
    experiments = (
        experiment
        for experiment in run.experiments
        if (experiment.corpus, experiment.split) == (corpus, "test")
    )
    files = (
        (experiment.system, folder / "roc.tsv") for experiment in experiments for folder in experiment.extras
    )
    lines = [
        (system, f", {method}", curve["hit_rate"])
        for system, file in files
        if file.exists()
        for method, curve in pd.read_table(file, index_col="false_alarms").groupby("method", sort=False)
    ]
    return _plot(
        run, "Keyword spotting: ROC on test", lines, "false alarms per keyword and hour", "hit rate (%)"
    )


def _plot(
    run: RunResults, title: str, lines: list[tuple[str, str, pd.Series]], x_label: str, y_label: str
) -> Content:
    """Each line is a system, what its name adds to the system's, and its points."""
    curves = {system + suffix: curve for system, suffix, curve in lines if curve.count()}
    if not curves:
        return None
    by_system = run.colours(dict.fromkeys(system for system, _, _ in lines))
    colours = {system + suffix: by_system[system] for system, suffix, curve in lines if curve.count()}
    return figure(title, Markup(line_plot(curves, colours, x_label, y_label)), legend(colours))
