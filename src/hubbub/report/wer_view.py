"""Lay out error rates as a paper would. Timings are left out, so that a view is the same on any machine."""

from collections.abc import Iterator, Sequence
from itertools import batched

import pandas as pd

from hubbub.report.breakdown import UNKNOWN
from hubbub.report.comparison import SystemComparison, dev_error_rates
from hubbub.report.figures import error_counts
from hubbub.report.render import FormattedTable, counted, format_figures, format_p_value
from hubbub.scoring.bootstrap import MIN_UTTERANCES
from hubbub.scoring.significance import MIN_SEGMENTS

MOST_GROUPS = 30
"""Rows of a breakdown that fit a page."""
MOST_SYSTEMS = 6
"""Columns of a breakdown that fit a page."""


def wer_view(comparisons: Sequence[SystemComparison]) -> Iterator[FormattedTable]:
    """For each corpus and condition, the systems side by side, then the breakdowns of the test set."""
    for test in comparisons:
        if test.split == "test" and test.scored_sets:
            yield summary(test, dev_error_rates(test, comparisons))
            yield from breakdowns(test)


def summary(test: SystemComparison, dev: pd.Series) -> FormattedTable:
    totals = test.headline.totals
    best = totals.sort_values("wer", kind="stable").index[0]
    p_values = pd.Series(test.p_values(best), dtype=float)
    columns = {
        f"Dev {test.rate_name}": format_figures(dev),
        f"Test {test.rate_name}": format_figures(totals["wer"], best="min"),
        "95% interval": totals.apply(format_interval, axis="columns"),
        **{kind.capitalize(): format_figures(test.headline.metrics[kind]) for kind in ("sub", "del", "ins")},
        "p": p_values.map(format_p_value),
        "CER": format_figures(test.metrics["cer"], best="min") if test.unit == "word" else "",
        "OOV": format_figures(test.metrics["oov"]),
    }
    cells = pd.DataFrame(columns, totals.index.rename("System"), dtype=object).fillna("")

    words, utterances, speakers = totals.loc[best, ["words", "utterances", "speakers"]]
    size = f"{counted(words, test.unit)} in {counted(utterances, 'utterance')}"
    notes = [f"The test set has {size} from {counted(speakers, 'speaker')}."]
    if cells["CER"].any():
        notes.append("CER is its character error rate, in which spaces do not count.")
    if cells["OOV"].any():
        notes.append(f"OOV is the percentage of its {test.unit}s that the language model lacks.")
    if totals["ci_low"].hasnans:
        notes.append(f"An interval needs at least {MIN_UTTERANCES} utterances, whose error rates differ.")
    if p_values.count():
        notes.append(f"p is that of the matched-pairs test against {best}.")
    if p_values.hasnans:
        notes.append(
            f"A p-value needs at least {MIN_SEGMENTS} segments with errors, and a difference that varies."
        )
    if shared := max(
        int(scored_set.metrics.get("shared_speakers", 0)) for scored_set in test.scored_sets.values()
    ):
        notes.append(
            f"The test set shares {counted(shared, 'speaker')} with training, so new voices may fare worse."
        )
    return FormattedTable(
        f"{test.unit.capitalize()} error rate (%) on {test.name}", cells.loc[:, cells.any()], notes
    )


def format_interval(row: pd.Series) -> str:
    """With as many decimals as tell its ends apart. Empty if there is none."""
    for places in range(1, 6):
        low, high = (f"{row[end]:.{places}f}" for end in ("ci_low", "ci_high"))
        if low != high:
            return f"{low} to {high}"
    return ""


def breakdowns(test: SystemComparison) -> Iterator[FormattedTable]:
    for column in test.columns:
        table = test.headline.tabulate(error_counts, by=column)
        groups = table.groupby("group", sort=False).last()
        notes = []
        if len(groups) > MOST_GROUPS:
            notes.append(f"The {MOST_GROUPS} largest of {len(groups):,} groups; breakdown.tsv has them all.")
        if list(groups.index) == [UNKNOWN]:
            notes.append(f"No test utterance has a value for {column}.")
        shown = groups[groups["utterances"].rank(method="first", ascending=False) <= MOST_GROUPS]
        sizes = (
            shown[["speakers", "words"]]
            .map("{:,}".format)
            .set_axis(["Speakers", f"{test.unit.capitalize()}s"], axis="columns")
        )
        wers = table.pivot(columns="group", values="wer").reindex(list(test.scored_sets))
        rates = {group: format_figures(wers[group], best="min") for group in shown.index}
        cells = pd.DataFrame(rates, wers.index, dtype=object).T
        for systems in batched(test.scored_sets, MOST_SYSTEMS, strict=False):
            page = pd.concat([sizes, cells[list(systems)]], axis="columns").rename_axis(column)
            yield FormattedTable(f"Test {test.rate_name} (%) on {test.name}, by {column}", page, notes)
