"""How often a corpus's transcripts mark events, group by group."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from hubbub.corpus.audio import estimate_snr
from hubbub.corpus.utterance import Utterance
from hubbub.events.tags import classes_of, is_mark
from hubbub.files import replacing
from hubbub.report.breakdown import group_by
from hubbub.report.render import Bold, Table, write_view
from hubbub.scoring.tsv import Rows, decimals, write_tsv

MOST_GROUPS = 30
"""A column with more is in the TSV file only."""
MARKED_RATIO, MARKED_Z = 1.5, 3.0
"""A group stands out if its rate and the rest's differ by this factor, and this many standard errors."""


@dataclass(frozen=True)
class Rate:
    minutes: float
    marks: Counter[str]
    """By class. A coarse tag counts as its classes joined by `or`."""
    variance: float
    """Of `per_minute`. It is taken over speakers, whose habits differ, but is never below Poisson's."""

    @classmethod
    def of(cls, speakers: Mapping[str, tuple[float, int]], marks: Counter[str]) -> "Rate":
        minutes, counts = np.array([(1e-9, 0), *speakers.values()]).T
        spread = np.square(counts - minutes * counts.sum() / minutes.sum()).sum()
        return cls(minutes.sum(), marks, max(spread, counts.sum(), 1) / minutes.sum() ** 2)

    @property
    def per_minute(self) -> float:
        return self.marks.total() / self.minutes

    def stands_out_from(self, rest: "Rate") -> bool:
        low, high = sorted((self.per_minute, rest.per_minute))
        return high > MARKED_RATIO * low and high - low > MARKED_Z * (self.variance + rest.variance) ** 0.5


def write_event_rates(utterances: Sequence[Utterance], folder: Path, name: str) -> None:
    """`name`.tsv, .md, .tex and .svg: marks per minute by estimated SNR and by each column of metadata."""
    heard = [
        replace(u, metadata={**u.metadata, "estimated SNR (dB)": f"{estimate_snr(u):.0f}"})
        for u in utterances
        if u.audio
    ]
    overall = _tally(heard)
    classes = sorted(overall[1])
    found: dict[str, dict[str, tuple[Rate, bool]]] = defaultdict(dict)
    for column in sorted({column for u in heard for column in u.metadata}):
        groups = group_by(heard, column)
        for value, members in groups.items():
            speakers, marks = _tally(members)
            rate, marked = Rate.of(speakers, marks), False
            if 1 < len(groups) <= MOST_GROUPS:
                marked = rate.stands_out_from(
                    Rate.of(*_tally([u for v in groups if v != value for u in groups[v]]))
                )
            found[column][value] = rate, marked

    def figures(rate: Rate) -> list[str]:
        each = (rate.marks[kind] / rate.minutes for kind in classes)
        return [decimals(rate.minutes, 1), *map(decimals, (rate.per_minute, *each))]

    rows: Rows = (
        (c, v, *figures(rate), int(marked))
        for c, groups in found.items()
        for v, (rate, marked) in groups.items()
    )
    write_tsv(folder / f"{name}.tsv", ("column", "value", "minutes", "all", *classes, "stands_out"), rows)
    shown = {column: groups for column, groups in found.items() if len(groups) <= MOST_GROUPS}
    tables = [
        Table(
            f"Marked events per minute, by {column}",
            (column, "Minutes", "All", *classes),
            [(Bold(value) if marked else value, *figures(rate)) for value, (rate, marked) in groups.items()],
            notes=[
                f"The rate of {value} differs markedly from the rest."
                for value, (_, marked) in groups.items()
                if marked
            ],
        )
        for column, groups in shown.items()
    ]
    write_view(tables, folder, name)
    _plot(shown, folder / f"{name}.svg")


def _tally(utterances: Sequence[Utterance]) -> tuple[dict[str, tuple[float, int]], Counter[str]]:
    """Each speaker's minutes and marks, and the marks by class."""
    speakers: dict[str, tuple[float, int]] = {}
    marks: Counter[str] = Counter()
    for utterance in utterances:
        own = [
            " or ".join(classes)
            for word in utterance.words
            if is_mark(word) and (classes := classes_of(word))
        ]
        minutes, count = speakers.get(utterance.speaker, (0.0, 0))
        speakers[utterance.speaker] = minutes + utterance.duration / 60, count + len(own)
        marks.update(own)
    return speakers, marks


def _plot(columns: Mapping[str, Mapping[str, tuple[Rate, bool]]], path: Path) -> None:
    heights = [len(groups) + 2 for groups in columns.values()]
    figure = Figure(figsize=(6, 0.28 * sum(heights) + 0.5), layout="constrained")
    panels = figure.subplots(len(columns), sharex=True, squeeze=False, height_ratios=heights)[:, 0]
    for panel, (column, groups) in zip(panels, columns.items(), strict=True):
        rates = [rate for rate, _ in groups.values()]
        colours = ["tab:red" if marked else "tab:blue" for _, marked in groups.values()]
        panel.barh(
            range(len(rates)),
            [r.per_minute for r in rates],
            xerr=[2 * r.variance**0.5 for r in rates],
            color=colours,
        )
        panel.set_yticks(range(len(rates)), list(groups), parse_math=False)
        panel.set_title(column, loc="left", parse_math=False)
        panel.invert_yaxis()
    panels[-1].set_xlabel("marked events per minute, ± 2 standard errors")
    with replacing(path) as draft:
        figure.savefig(draft, metadata={"Date": None})
