"""How often a corpus's transcripts mark events, group by group."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from hubbub.corpus.audio import estimate_snr
from hubbub.corpus.utterance import Utterance
from hubbub.events.tags import classes_of, is_mark
from hubbub.files import write_text
from hubbub.formats.tsv import Value, decimals, write_tsv
from hubbub.report.breakdown import group_by
from hubbub.report.plots import COLOURS, dot_plot
from hubbub.report.render import Bold, FormattedTable, write_view

MOST_GROUPS = 30
"""A column with more is in the TSV file only."""
MARKED_RATIO, MARKED_Z = 1.5, 3.0
"""A group stands out if its rate and the rest's differ by this factor, and this many standard errors."""


def write_event_rates(utterances: Sequence[Utterance], folder: Path, name: str) -> None:
    """`name`.tsv, .md, .tex and .svg: marks per minute by estimated SNR and by each column of metadata."""
    utterances = [
        replace(u, metadata={**u.metadata, "estimated SNR (dB)": f"{estimate_snr(u):.0f}"})
        for u in utterances
        if u.audio
    ]
    classes = sorted(set(_marks(utterances)))
    header = ["Minutes", "All", *classes]
    rows: list[Sequence[Value]] = []
    tables = []
    dots = []
    for column in sorted({column for u in utterances for column in u.metadata}):
        groups = group_by(utterances, column)
        shown = len(groups) <= MOST_GROUPS
        labels = []
        figures = []
        for value, in_group in groups.items():
            rate, error = _rate(in_group)
            others = [u for other in groups if other != value for u in groups[other]] if shown else []
            marked = bool(others) and _differ((rate, error), _rate(others))
            minutes = sum(u.duration for u in in_group) / 60
            marks = Counter(_marks(in_group))
            labels.append(Bold(value) if marked else value)
            figures.append(
                [decimals(minutes, 1), decimals(rate), *(decimals(marks[c] / minutes) for c in classes)]
            )
            rows.append((column, value, *figures[-1], int(marked)))
            if shown:
                dots.append((f"{column}: {value}", rate, rate - 2 * error, rate + 2 * error, COLOURS[marked]))
        if shown:
            cells = pd.DataFrame(figures, pd.Index(labels, dtype=object, name=column), header)
            notes = [
                f"The rate of {v} differs markedly from the rest." for v in labels if isinstance(v, Bold)
            ]
            tables.append(FormattedTable(f"Marked events per minute, by {column}", cells, notes))
    write_tsv(folder / f"{name}.tsv", ("column", "value", "minutes", "all", *classes, "stands_out"), rows)
    write_view(tables, folder, name)
    plotted = pd.DataFrame(dots, columns=["label", "value", "low", "high", "colour"]).set_index("label")
    write_text(folder / f"{name}.svg", dot_plot(plotted, "events per minute, ± 2 standard errors"))


def _marks(utterances: Sequence[Utterance]) -> Iterator[str]:
    """The class of each mark. A coarse tag counts as its classes joined by `or`."""
    tags = (word for utterance in utterances for word in utterance.words if is_mark(word))
    return (" or ".join(classes) for classes in map(classes_of, tags) if classes)


def _rate(utterances: Sequence[Utterance]) -> tuple[float, float]:
    """Marks per minute, and its standard error: that over speakers, or Poisson's if it is larger."""
    speakers = group_by(utterances, "speaker").values()
    minutes = np.array([sum(u.duration for u in speaker) / 60 for speaker in speakers])
    counts = np.array([len(list(_marks(speaker))) for speaker in speakers])
    rate = counts.sum() / minutes.sum()
    variance = max(np.square(counts - minutes * rate).sum(), counts.sum(), 1)
    return float(rate), float(variance**0.5 / minutes.sum())


def _differ(first: tuple[float, float], second: tuple[float, float]) -> bool:
    (low, low_error), (high, high_error) = sorted((first, second))
    return high > MARKED_RATIO * low and high - low > MARKED_Z * math.hypot(low_error, high_error)
