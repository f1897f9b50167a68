"""The section on where the errors lie: with which speakers, and in which words."""

import statistics
from collections import Counter
from collections.abc import Iterator
from itertools import islice, zip_longest
from pathlib import Path

from hubbub.report.breakdown import break_down
from hubbub.report.contest import Contest
from hubbub.report.page.charts import Dot, dot_chart, legend
from hubbub.report.page.markup import Content, figure, folded, row, table
from hubbub.report.page.run import Run
from hubbub.report.page.stored import paired, read_tsv
from hubbub.report.render import Table
from hubbub.report.wer_view import place
from hubbub.scoring.outcome import Outcome

MOST_SPEAKERS = 20
MOST_SYSTEMS = 4
MOST_CONFUSIONS = 10
MOST_OPEN = 2
"""Conditions that show without a click."""


def errors(run: Run, corpus: str) -> Iterator[Content]:
    for number, test in enumerate(run.tests(corpus)):
        systems = run.ranked(test)[:MOST_SYSTEMS]
        both = row(_speakers(run, test, systems), _confusions(run, test, systems[0]))
        yield both if number < MOST_OPEN else folded(place(test), both)


def count_confusions(outcome: Outcome, folder: Path) -> Counter[tuple[str, str]]:
    """How often each word said was heard as another. Either is empty in a deletion or an insertion."""
    return Counter(
        (said, heard)
        for scored, line in zip(outcome.utterances, read_tsv(folder / "utterances.tsv"), strict=True)
        for said, heard in paired(scored.alignment, line["reference"].split(), line["hypothesis"].split())
        if said != heard
    )


def _speakers(run: Run, test: Contest, systems: list[str]) -> Content:
    rates = {
        system: {
            group.name: counts.wer
            for group in break_down(test.outcomes[system].utterances, "speaker")
            if (counts := group.counts).words
        }
        for system in systems
    }
    first, colours = rates[systems[0]], run.colours(systems)
    if not first:
        return None
    worst = sorted(first, key=first.__getitem__, reverse=True)[:MOST_SPEAKERS]
    dots = {
        speaker: [Dot(s, rates[s][speaker], colours[s]) for s in reversed(systems) if speaker in rates[s]]
        for speaker in worst
    }
    notes = [f"The median speaker has {statistics.median(first.values()):.1f}% with {systems[0]}."]
    if len(first) > len(worst):
        notes.append(f"These are the {len(worst)} hardest of {len(first):,}; speakers.tsv has them all.")
    return figure(f"Speakers of {place(test)}", dot_chart(dots, "test WER (%)"), legend(colours), notes=notes)


def _confusions(run: Run, test: Contest, system: str) -> Content:
    folder = run.cell(test, system).folder
    counts = count_confusions(test.outcomes[system], folder) if folder else Counter()
    kinds: dict[str, list[str]] = {"Said → heard": [], "Deleted": [], "Inserted": []}
    for (said, heard), count in counts.most_common():
        kind = "Said → heard" if said and heard else "Deleted" if said else "Inserted"
        kinds[kind].append(f"{count:,} × {' → '.join(filter(None, (said, heard)))}")
    rows = list(islice(zip_longest(*kinds.values(), fillvalue=""), MOST_CONFUSIONS))
    title = f"Most frequent errors of {system} on {place(test)}"
    return table(Table(title, list(kinds), rows, labels=len(kinds))) if rows else None
