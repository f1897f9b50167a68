"""A study's tables."""

import math
from collections.abc import Iterator, Sequence

from hubbub.report.contest import Contest
from hubbub.report.render import Bold, Table, probability
from hubbub.report.settings import View
from hubbub.scoring.outcome import Outcome
from hubbub.scoring.tsv import decimals


def study_view(views: Sequence[View], contests: Sequence[Contest]) -> Iterator[Table]:
    """For each corpus, each of the views. Their systems and conditions are all spelt out."""
    tests = {(contest.corpus, contest.condition): contest for contest in contests if contest.split == "test"}
    for corpus in dict.fromkeys(corpus for corpus, _ in tests):
        for view in views:
            columns: dict[str, list[str]] = {}
            for condition in view.conditions:
                columns |= _columns(view, tests[corpus, condition])
            shown = {heading: cells for heading, cells in columns.items() if any(cells)}
            rows = [row for row in zip(view.systems, *shown.values(), strict=True) if any(row[1:])]
            if rows:
                yield Table(f"{view.title} on {corpus}", ["System", *shown], rows, notes=_notes(view))


def _columns(view: View, contest: Contest) -> dict[str, list[str]]:
    columns = {}
    for metric in view.metrics:
        values = [_figure(contest.outcomes[system], metric) for system in view.systems]
        best = min(values) if metric == "wer" and len(values) > 1 else None
        parts = [contest.condition] * (len(view.conditions) > 1) + [metric.replace("_", " ")] * (
            len(view.metrics) > 1
        )
        columns[" ".join(parts) or metric] = [(Bold if v == best else str)(decimals(v, 1)) for v in values]
    if view.against:
        errors = {system: outcome.counts.errors for system, outcome in contest.outcomes.items()}
        p_values = {frozenset((pair.first, pair.second)): pair.p_value for pair in contest.comparisons}
        columns[f"{contest.condition}: gain"] = [
            f"{100 - 100 * errors[system] / errors[view.against]:z.1f} ({probability(p_values[pair])})"
            if errors[view.against] and (pair := frozenset((system, view.against))) in p_values
            else ""
            for system in view.systems
        ]
    return columns


def _figure(outcome: Outcome, metric: str) -> float:
    counts = outcome.counts
    errors = {"wer": counts.errors, "sub": counts.sub, "del": counts.deleted, "ins": counts.ins}
    if metric in errors and counts.words:
        return 100 * errors[metric] / counts.words
    return outcome.metrics.get(metric, math.nan)


def _notes(view: View) -> list[str]:
    gain = f"Gain is the percentage of the errors of {view.against} that are removed (with its p-value)."
    return [note for note in (view.against and gain, view.note) if note]
