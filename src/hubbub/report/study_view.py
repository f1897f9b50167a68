"""Lay out the tables that a study asks for."""

import math
from collections.abc import Iterator, Sequence

import pandas as pd

from hubbub.report.breakdown import UNKNOWN
from hubbub.report.comparison import SystemComparison
from hubbub.report.figures import error_counts, error_rates
from hubbub.report.render import FormattedTable, format_figures, format_p_value
from hubbub.report.settings import View

MOST_GROUPS = 12
"""Values of `View.by` that fit a page."""
_RATES = tuple(error_rates(()))
_BEST = {"wer": "min", "cer": "min", "accuracy": "max", "correctness": "max", "sentence_accuracy": "max"}


def study_view(views: Sequence[View], comparisons: Sequence[SystemComparison]) -> Iterator[FormattedTable]:
    """For each corpus, each of the views. Their systems and conditions are all spelt out."""
    tests = {(test.corpus, test.condition): test for test in comparisons if test.split == "test"}
    for corpus in dict.fromkeys(corpus for corpus, _ in tests):
        for view in views:
            shown = [
                tests[corpus, condition] for condition in view.conditions if (corpus, condition) in tests
            ]
            table = _table(view, corpus, shown)
            if not table.cells.empty:
                yield table


def _table(view: View, corpus: str, tests: Sequence[SystemComparison]) -> FormattedTable:
    gain = f"Gain is the percentage of the errors of {view.against} that are removed (with its p-value)."
    notes = [view.against and gain, view.note]
    columns = [pd.DataFrame(index=view.systems)]
    for test in tests:
        groups = {"": test.metrics}
        if view.by:
            table = test.tabulate(error_counts, error_rates, by=view.by)  # Rates replace the counts.
            table = table[table.index.isin(view.systems)]
            sizes = table.groupby("group", sort=False)["utterances"].max()
            if sizes.empty or list(sizes.index) == [UNKNOWN]:
                continue
            if len(sizes) > MOST_GROUPS:
                notes.append(f"The {MOST_GROUPS} largest of {len(sizes):,} groups.")
            largest = sizes.index[sizes.rank(method="first", ascending=False) <= MOST_GROUPS]
            groups = {group: table[table["group"] == group] for group in largest}
        columns += _columns(view, test, groups)
    cells = pd.concat(columns, axis="columns").rename_axis("System")
    cells = cells.loc[cells.any(axis="columns"), cells.any().to_numpy()]
    return FormattedTable(f"{view.title} on {corpus}", cells, [note for note in dict.fromkeys(notes) if note])


def _columns(view: View, test: SystemComparison, groups: dict[str, pd.DataFrame]) -> Iterator[pd.Series]:
    condition = test.condition if len(view.conditions) > 1 else ""
    for metric in view.metrics:
        name = metric.replace("_", " ")
        for group, table in (groups if metric in _RATES else {"": test.metrics}).items():
            figures = pd.Series(table.get(metric), view.systems, dtype=float)
            cells = format_figures(figures, 1 if metric in _RATES else _places(figures), _BEST.get(metric))
            heading = " ".join(filter(None, (condition, group, name if len(view.metrics) > 1 else "")))
            yield cells.rename(heading or name)
    errors = {system: scored_set.counts.errors for system, scored_set in test.scored_sets.items()}
    if view.against and errors.get(view.against):
        gains = {}
        for system, p in test.p_values(view.against).items():
            gain = 100 - 100 * errors[system] / errors[view.against]
            gains[system] = f"{gain:z.1f} ({format_p_value(p) or 'no p'})"
        yield pd.Series(gains, view.systems, dtype=object, name=f"{test.condition}: gain").fillna("")


def _places(figures: pd.Series) -> int:
    """One decimal for percentages. A column of small figures shows three digits, and two of its smallest."""
    sizes = [abs(figure) for figure in figures if figure and math.isfinite(figure)]
    if not sizes or max(sizes) >= 10:
        return 1
    largest, smallest = (math.floor(math.log10(size)) for size in (max(sizes), min(sizes)))
    return min(5, max(1 - smallest, 2 - largest))
