"""Lay out word error rates as a paper would."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import batched

from hubbub.report.breakdown import UNKNOWN
from hubbub.report.contest import Contest
from hubbub.report.render import Bold, Table, probability
from hubbub.scoring.errors import ErrorCounts
from hubbub.scoring.tsv import decimals

MOST_GROUPS = 30
"""Rows of a breakdown that fit a page."""

MOST_SYSTEMS = 6
"""Columns of a breakdown that fit a page."""


def wer_view(contests: Sequence[Contest]) -> Iterator[Table]:
    """For each corpus and condition, the systems side by side, then the breakdowns of the test set.

    Timings are left out, so that a view is the same on any machine.
    """
    dev = {(contest.corpus, contest.condition): contest for contest in contests if contest.split == "dev"}
    for contest in contests:
        if contest.split != "dev" and contest.outcomes:
            yield _summary(contest, dev.get((contest.corpus, contest.condition)))
            for column in contest.columns:
                yield from _breakdown(contest, column)


def _summary(test: Contest, dev: Contest | None) -> Table:
    counts = {system: outcome.counts for system, outcome in test.outcomes.items()}
    dev_wer = {system: outcome.counts.wer for system, outcome in dev.outcomes.items()} if dev else {}
    best = min(counts, key=lambda system: counts[system].wer)
    p_values = {
        pair.second if pair.first == best else pair.first: pair.p_value
        for pair in test.comparisons
        if best in (pair.first, pair.second)
    }
    columns = {
        "System": list(counts),
        "Dev WER": [decimals(dev_wer.get(system, math.nan), 1) for system in counts],
        f"{test.split.capitalize()} WER": list(_rates(counts).values()),
        "95% interval": [_span(*test.intervals[system]) for system in counts],
        "Sub": [_share(c.sub, c.words) for c in counts.values()],
        "Del": [_share(c.deleted, c.words) for c in counts.values()],
        "Ins": [_share(c.ins, c.words) for c in counts.values()],
        "p": [probability(p_values[system]) if system in p_values else "" for system in counts],
    }
    shown = {name: cells for name, cells in columns.items() if any(cells)}

    utterances = test.outcomes[best].utterances
    speakers = {utterance.speaker for utterance in utterances}
    notes = [
        f"The {test.split} set has {some(counts[best].words, 'word')} "
        f"in {some(len(utterances), 'utterance')} from {some(len(speakers), 'speaker')}."
    ]
    if p_values:
        notes.append(f"p is that of the matched-pairs test against {best}.")
    if shared := max(outcome.metrics.get("shared_speakers", 0) for outcome in test.outcomes.values()):
        notes.append(
            f"The {test.split} set shares {some(int(shared), 'speaker')} with training, "
            "so new voices may fare worse."
        )
    title = f"Word error rate (%) on {place(test)}"
    return Table(title, list(shown), list(zip(*shown.values(), strict=True)), notes=notes)


def _breakdown(test: Contest, column: str) -> Iterator[Table]:
    by_system = test.groups[column]
    counts = {system: {group.name: group.counts for group in groups} for system, groups in by_system.items()}
    groups = {group.name: group for groups in by_system.values() for group in groups}
    largest = set(sorted(groups, key=lambda name: -len(groups[name].utterances))[:MOST_GROUPS])
    rates = {
        name: _rates({system: counts[system].get(name, ErrorCounts()) for system in counts})
        for name in largest
    }
    notes = []
    if len(groups) > MOST_GROUPS:
        notes.append(f"The {MOST_GROUPS} largest of {len(groups):,} groups; breakdown.tsv has them all.")
    if list(groups) == [UNKNOWN]:
        notes.append(f"No {test.split} utterance has a value for {column}.")
    for systems in batched(by_system, MOST_SYSTEMS, strict=False):
        rows = [
            (name, f"{group.speakers:,}", f"{group.counts.words:,}", *(rates[name][s] for s in systems))
            for name, group in groups.items()
            if name in largest
        ]
        title = f"{test.split.capitalize()} WER (%) on {place(test)}, by {column}"
        yield Table(title, (column, "Speakers", "Words", *systems), rows, notes=notes)


def _rates(counts: Mapping[str, ErrorCounts]) -> dict[str, str]:
    """Each system's WER, the lowest in bold if it has a rival."""
    rates = [c.wer for c in counts.values() if c.words]
    lowest = min(rates) if len(rates) > 1 else None
    return {system: (Bold if c.wer == lowest else str)(decimals(c.wer, 1)) for system, c in counts.items()}


def place(contest: Contest) -> str:
    return contest.corpus if contest.condition == "clean" else f"{contest.corpus} ({contest.condition})"


def _share(count: int, words: int) -> str:
    return decimals(100 * count / words, 1) if words else ""


def _span(low: float, high: float) -> str:
    return "" if math.isnan(low) else f"{low:.1f} to {high:.1f}"


def some(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
