"""The sections on error rates, studies, and the figures of events, backgrounds, keywords and phones."""

from collections.abc import Iterator
from dataclasses import replace

from hubbub.conditions.settings import CLEAN
from hubbub.formats.tsv import decimals
from hubbub.report.comparison import dev_error_rates
from hubbub.report.page.markup import Content, Markup, figure, folded, row, table, tag
from hubbub.report.page.run import RunResults
from hubbub.report.plots import dot_plot
from hubbub.report.settings import View
from hubbub.report.study_view import study_view
from hubbub.report.wer_view import breakdowns, format_interval, summary

MOST_HEADLINES = 12
_DETECTION = ("event_precision", "event_recall", "event_f1", "event_class_accuracy", "background_accuracy")


def headlines(run: RunResults) -> Iterator[Markup]:
    """A card for each corpus and condition."""
    tests = [test for corpus in run.corpora for test in run.tests(corpus)]
    for test in sorted(tests, key=lambda test: test.condition != CLEAN)[:MOST_HEADLINES]:
        best = run.ranked(test)[0].system
        totals = test.headline.totals.loc[best]
        candidates = dev_error_rates(test, run.comparisons).count()
        if rate := decimals(totals["wer"], 1):
            lines = [
                test.name,
                (tag("b", f"{rate}%"), f" test {test.rate_name}"),
                f"95% interval: {format_interval(totals) or 'too little data'}",
                f"{best}, the best of {candidates} on dev" if candidates > 1 else best,
            ]
            yield tag("div.card", (tag("p", line) for line in lines))


def error_rates(run: RunResults, corpus: str) -> Iterator[Content]:
    for test in run.tests(corpus):
        dots = test.headline.totals.rename(columns={"wer": "value", "ci_low": "low", "ci_high": "high"})
        plot = None
        if len(dots) > 1 and dots["low"].count():
            svg = dot_plot(
                dots.assign(colour=run.colours(test.scored_sets)),
                f"test {test.rate_name} (%), with its 95% interval",
            )
            plot = figure(
                test.name, Markup(svg), notes=["A dot without a bar has no interval."] * dots["low"].hasnans
            )
        yield row(table(summary(test, dev_error_rates(test, run.comparisons))), plot)
        yield folded(f"By {', '.join(test.columns)}", row(map(table, breakdowns(test))))
    if any(test.condition != CLEAN for test in run.tests(corpus)):
        yield tag("p.note", "The conditions in brackets are simulated changes to the corpus's audio.")


def study(run: RunResults, corpus: str, name: str) -> Content:
    return map(table, study_view(run.studies[name], [c for c in run.comparisons if c.corpus == corpus]))


def detection(run: RunResults, corpus: str) -> Iterator[Content]:
    """How well events and backgrounds were found."""
    for test in run.tests(corpus):
        title = f"Events and backgrounds found (%) in {test.condition}"
        view = View(
            title=title, metrics=_DETECTION, systems=tuple(test.scored_sets), conditions=(test.condition,)
        )
        yield map(table, study_view([view], [test]))


def extra_metrics(run: RunResults, corpus: str) -> Iterator[Content]:
    """Those of keyword spotting and assessment, with a column for each system."""
    for test in (c for c in run.comparisons if (c.corpus, c.split) == (corpus, "test")):
        metrics = tuple(dict.fromkeys(metric for extras in test.extras.values() for metric in extras))
        view = View(
            title="Test figures", metrics=metrics, systems=tuple(test.extras), conditions=(test.condition,)
        )
        for wide in study_view([view], [test]):
            yield table(replace(wide, cells=wide.cells.T.rename_axis("Figure")))
