"""A study's tables."""

import math
from collections.abc import Iterator, Mapping, Sequence

from hubbub.report.breakdown import UNKNOWN, Group, break_down
from hubbub.report.contest import Contest
from hubbub.report.figures import BEST, WORD_FIGURES, word_figures
from hubbub.report.render import Bold, Table, probability
from hubbub.report.settings import View
from hubbub.scoring.tsv import decimals

MOST_VALUES = 12
"""Values of `View.by` that fit a page."""

type Figures = Mapping[str, Mapping[str, float]]
"""By system, then by metric."""


def study_view(views: Sequence[View], contests: Sequence[Contest]) -> Iterator[Table]:
    """For each corpus, each of the views. Their systems and conditions are all spelt out."""
    tests = {(contest.corpus, contest.condition): contest for contest in contests if contest.split == "test"}
    for corpus in dict.fromkeys(corpus for corpus, _ in tests):
        for view in views:
            held = [tests[corpus, condition] for condition in view.conditions if (corpus, condition) in tests]
            if table := _table(view, corpus, held):
                yield table


def _table(view: View, corpus: str, contests: Sequence[Contest]) -> Table | None:
    gain = f"Gain is the percentage of the errors of {view.against} that are removed (with its p-value)."
    notes = [view.against and gain, view.note]
    columns: list[tuple[str, list[str]]] = []
    for contest in contests:
        groups, values = _groups(view, contest)
        if values > MOST_VALUES:
            notes.append(f"The {MOST_VALUES} largest of {values:,} groups.")
        if groups:
            columns += _columns(view, contest, groups)
    shown = [(heading, cells) for heading, cells in columns if any(cells)]
    rows = [row for row in zip(view.systems, *(cells for _, cells in shown), strict=True) if any(row[1:])]
    title = f"{view.title} on {corpus}"
    header = ["System", *(heading for heading, _ in shown)]
    return Table(title, header, rows, notes=[note for note in dict.fromkeys(notes) if note]) if rows else None


def _groups(view: View, contest: Contest) -> tuple[dict[str, Figures], int]:
    """The figures of the largest groups under `view.by`, and how many groups there are."""
    if view.by is None:
        return {"": contest.figures}, 1
    members: dict[str, dict[str, Group]] = {}
    for system in view.systems:
        if outcome := contest.outcomes.get(system):
            for group in break_down(outcome.utterances, view.by):
                members.setdefault(group.name, {})[system] = group
    if list(members) == [UNKNOWN]:
        return {}, 0
    sizes = {name: max(len(group.utterances) for group in own.values()) for name, own in members.items()}
    largest = sorted(sizes, key=sizes.__getitem__, reverse=True)[:MOST_VALUES]
    return {
        name: {system: word_figures(group.utterances) for system, group in own.items()}
        for name, own in members.items()
        if name in largest
    }, len(members)


def _columns(view: View, contest: Contest, groups: Mapping[str, Figures]) -> Iterator[tuple[str, list[str]]]:
    condition = contest.condition if len(view.conditions) > 1 else ""
    for metric in view.metrics:
        name = metric.replace("_", " ")
        for group, figures in (groups if metric in WORD_FIGURES else {"": contest.figures}).items():
            parts = condition, group, name if len(view.metrics) > 1 else ""
            values = [figures.get(system, {}).get(metric, math.nan) for system in view.systems]
            yield " ".join(filter(None, parts)) or name, _cells(metric, values)
    if view.against:
        yield f"{contest.condition}: gain", [_gain(contest, system, view.against) for system in view.systems]


def _cells(metric: str, values: Sequence[float]) -> list[str]:
    known = [value for value in values if math.isfinite(value)]
    best = BEST[metric](known) if metric in BEST and len(known) > 1 else None
    places = 1 if metric in WORD_FIGURES else _places(known)
    return [(Bold if value == best else str)(decimals(value, places)) for value in values]


def _places(values: Sequence[float]) -> int:
    """One decimal for percentages. A column of small figures shows three digits, and two of its smallest."""
    sizes = [abs(value) for value in values if value]
    if not sizes or max(sizes) >= 10:
        return 1
    largest, smallest = (math.floor(math.log10(size)) for size in (max(sizes), min(sizes)))
    return min(5, max(1 - smallest, 2 - largest))


def _gain(contest: Contest, system: str, baseline: str) -> str:
    for pair in contest.comparisons:
        if {pair.first, pair.second} == {system, baseline}:
            own, other = (contest.outcomes[name].counts.errors for name in (system, baseline))
            return f"{100 - 100 * own / other:z.1f} ({probability(pair.p_value)})" if other else ""
    return ""
