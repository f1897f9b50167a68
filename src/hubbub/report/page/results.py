"""The sections on error rates, studies, and the figures of events, backgrounds, keywords and phones."""

from collections.abc import Collection, Iterator

from hubbub.conditions.settings import CLEAN
from hubbub.report.contest import Contest
from hubbub.report.page.charts import COLOURS, Dot, dot_chart
from hubbub.report.page.markup import Content, Markup, figure, folded, joined, row, table, tag
from hubbub.report.page.run import Run
from hubbub.report.render import Table
from hubbub.report.settings import View
from hubbub.report.study_view import study_view
from hubbub.report.wer_view import place, wer_view
from hubbub.scoring.tsv import decimals

MOST_HEADLINES = 12
_BESIDE_WORDS = ("event_precision", "event_recall", "event_f1", "event_class_accuracy", "background_accuracy")


def headlines(run: Run) -> Iterator[Markup]:
    """A card for each corpus and condition."""
    tests = [test for corpus in run.corpora for test in run.tests(corpus)]
    for test in sorted(tests, key=lambda test: test.condition != CLEAN)[:MOST_HEADLINES]:
        best, *others = run.ranked(test)
        if wer := decimals(test.outcomes[best].counts.wer, 1):
            chosen = f"{best}, the best of {len(others) + 1} on dev" if others else best
            yield tag(
                "div.card",
                tag("p", place(test)),
                tag("p", tag("b", f"{wer}%"), " test WER"),
                tag("p", chosen),
            )


def error_rates(run: Run, corpus: str) -> Iterator[Content]:
    for test in run.tests(corpus):
        own = [c for c in run.contests if (c.corpus, c.condition) == (corpus, test.condition)]
        summary, *breakdowns = wer_view(own)
        yield row(table(summary), _intervals(run, test, test.outcomes))
        yield folded(f"By {', '.join(test.columns)}", row(map(table, breakdowns)))
    if any(test.condition != CLEAN for test in run.tests(corpus)):
        yield tag("p.note", "The conditions in brackets are simulated changes to the corpus's audio.")


def study(run: Run, corpus: str, name: str) -> Iterator[Content]:
    views, tests = run.studies[name], [c for c in run.contests if c.corpus == corpus]
    yield map(table, study_view(views, tests))
    yield row(
        _intervals(
            run, test, dict.fromkeys(s for v in views if test.condition in v.conditions for s in v.systems)
        )
        for test in run.tests(corpus)
    )


def detection(run: Run, corpus: str) -> Iterator[Content]:
    """How well events and backgrounds were found."""
    for test in run.tests(corpus):
        title = f"Events and backgrounds found (%) in {test.condition}"
        view = View(
            title=title, metrics=_BESIDE_WORDS, systems=tuple(test.outcomes), conditions=(test.condition,)
        )
        yield map(table, study_view([view], [test]))


def extra_figures(run: Run, corpus: str) -> Iterator[Content]:
    """All the metrics of keyword spotting and assessment."""
    for test in (c for c in run.contests if (c.corpus, c.split) == (corpus, "test")):
        metrics = tuple(dict.fromkeys(metric for own in test.extras.values() for metric in own))
        view = View(
            title="Test figures", metrics=metrics, systems=tuple(test.extras), conditions=(test.condition,)
        )
        for wide in study_view([view], [test]):
            header, *rows = zip(("Figure", *wide.header[1:]), *wide.rows, strict=True)
            yield table(Table(wide.title, header, rows))


def _intervals(run: Run, test: Contest, systems: Collection[str]) -> Content:
    colours = run.colours([system for system in systems if system in test.outcomes])
    if len(run.systems) > COLOURS:  # The rows have names, and a colour would mean nothing elsewhere.
        colours = dict.fromkeys(colours, "c0")
    dots = {
        system: [Dot(system, test.outcomes[system].counts.wer, colour, test.intervals[system])]
        for system, colour in colours.items()
    }
    chart = joined(dot_chart(dots, "test WER (%), with its 95% interval"))
    return chart and figure(place(test), chart)
