"""The section on where the errors lie: with which speakers, and in which words and characters."""

import unicodedata
from collections import Counter
from collections.abc import Iterator

import pandas as pd

from hubbub.formats.tsv import decimals, read_tsv
from hubbub.report.comparison import SystemComparison
from hubbub.report.figures import error_counts
from hubbub.report.page.markup import Content, Markup, figure, folded, joined, legend, row, table, tag
from hubbub.report.page.run import RunResults
from hubbub.report.plots import dot_plot
from hubbub.report.render import FormattedTable, commonest
from hubbub.report.tables import Experiment
from hubbub.scoring.errors import percent
from hubbub.scoring.oov import advice
from hubbub.scoring.scored_set import CONFUSIONS, oov_errors

MOST_SPEAKERS = 20
MOST_SYSTEMS = 4
MOST_CONFUSIONS = 10
MOST_OPEN = 2
"""Conditions that show without a click."""
_CONFUSIONS_NOTE = "The commonest errors that recur. An arrow leads from the transcript to the hypothesis."


def errors(run: RunResults, corpus: str) -> Iterator[Content]:
    for number, test in enumerate(run.tests(corpus)):
        experiments = run.ranked(test)
        speakers = _speakers(run, test, [experiment.system for experiment in experiments[:MOST_SYSTEMS]])
        title = f"{experiments[0].system} on {test.name}"
        units = dict.fromkeys((test.unit, "character"))
        confusions = joined(_confusions(experiments[0], unit) for unit in units)
        note = confusions and tag("p.note", _CONFUSIONS_NOTE)
        content = row(speakers, tag("div.rest", _unknown_words(test, experiments), confusions, note))
        yield (tag("h4", title), content) if number < MOST_OPEN else folded(title, content)


def _speakers(run: RunResults, test: SystemComparison, systems: list[str]) -> Content:
    speakers = test.headline.tabulate(error_counts, by="speaker").rename(columns={"wer": "value"})
    colours = run.colours(systems)
    dots = speakers.assign(colour=speakers.index.map(colours)).dropna().reset_index().set_index("group")
    rates = dots.loc[dots["system"] == systems[0], "value"]
    if rates.empty:
        return None
    notes = [f"The median speaker has {rates.median():.1f}% with {systems[0]}."]
    if len(rates) > MOST_SPEAKERS:
        notes.append(f"These are the {MOST_SPEAKERS} hardest of {len(rates):,}; speakers.tsv has them all.")
    plot = dot_plot(dots.loc[rates.nlargest(MOST_SPEAKERS).index], f"test {test.rate_name} (%)")
    return figure("Speakers", Markup(plot), legend(colours), notes=notes)


def _unknown_words(test: SystemComparison, ranked: list[Experiment]) -> Content:
    """For the best system whose vocabulary is known."""
    for experiment in ranked:
        total = test.scored_sets[experiment.system].counts
        if unknown := oov_errors(test.scored_sets[experiment.system].utterances):
            cells = pd.DataFrame(columns=["Count", "Errors", "Error rate (%)", "Share of errors (%)"])
            for name, part in (("Known", total - unknown), ("Unknown", unknown)):
                share = decimals(percent(part.errors, total.errors), 1)
                cells.loc[name] = [f"{part.words:,}", f"{part.errors:,}", decimals(part.wer, 1), share]
            title = f"Errors of {experiment.system} on known and unknown words"
            verdict = tag("p.advice", advice(total.errors, unknown.errors))
            return verdict, table(FormattedTable(title, cells.rename_axis("Words")))
    return None


def _confusions(experiment: Experiment, unit: str) -> Content:
    """Errors that occur once are left out: those of a small test set would spell out its sentences."""
    kinds: dict[str, Counter[str]] = {kind: Counter() for kind in ("Substituted", "Deleted", "Inserted")}
    for line in read_tsv(experiment.folder / CONFUSIONS) if experiment.folder else ():
        reference = line["reference"]
        hypothesis = line["hypothesis"]
        count = int(line["count"])
        if line["unit"] == unit and count > 1:
            kind = "Substituted" if reference and hypothesis else "Deleted" if reference else "Inserted"
            kinds[kind][" → ".join(_legible(token) for token in (reference, hypothesis) if token)] = count
    tables = (commonest(kind, unit.capitalize(), kinds[kind], MOST_CONFUSIONS) for kind in kinds)
    return row(table(listed) for listed in tables if len(listed.cells))


def _legible(token: str) -> str:
    """A lone mark gets a base, and isolates keep a right-to-left word on its side of an arrow."""
    base = "◌" if unicodedata.category(token[0]).startswith("M") else ""
    return f"\u2068{base}{token}\u2069"
