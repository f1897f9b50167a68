"""The first timeline of the training audio, from which the transforms grow."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.cluster.vq import kmeans2

from hubbub.arrays import Ints
from hubbub.backgrounds.settings import MOST_BACKGROUNDS, Backgrounds
from hubbub.backgrounds.timeline import label_names, labelled_timeline
from hubbub.corpus.metadata import column_name
from hubbub.corpus.utterance import Utterance
from hubbub.errors import InputError
from hubbub.frontend.features import Features

_WINDOW = 60  # Frames: long enough to hold a lull in the speech, short enough to lie within one background.
_QUIET = 8  # The quietest frames of a window, in which its background shows.
_SHAPE = 6  # Cepstra that describe a background.


class Seeds(NamedTuple):
    names: tuple[str, ...]
    timeline: Ints
    labelled: bool = False
    """Whether the timeline is known frame by frame, and not just guessed."""


def seed_timeline(utterances: Sequence[Utterance], raw: Features, settings: Backgrounds) -> Seeds:
    """From a column, else from labels, else by clustering."""
    if settings.column:
        values = [utterance.metadata.get(column_name(settings.column)) for utterance in utterances]
        names = _checked(tuple(sorted(set(filter(None, values)))), f"The column `{settings.column}`")
        return Seeds(names, np.repeat([names.index(v) if v else -1 for v in values], np.diff(raw.bounds)))
    if (names := label_names(utterances)) or settings.labels:
        _checked(names, str(settings.labels or "The condition"))
        return Seeds(names, labelled_timeline(utterances, raw.bounds, names), labelled=True)
    names = tuple(f"background{n + 1}" for n in range(settings.clusters))
    return Seeds(names, _cluster(raw, settings.clusters))


def _checked(names: tuple[str, ...], source: str) -> tuple[str, ...]:
    if not 2 <= len(names) <= MOST_BACKGROUNDS:
        raise InputError(
            f"{source} gives the training audio {len(names)} backgrounds; it takes 2 to {MOST_BACKGROUNDS}."
        )
    return names


def _cluster(raw: Features, count: int) -> Ints:
    """K-means over the spectra of the quietest frames. Clusters are numbered from quiet to loud."""
    windows = raw.frames[: len(raw.frames) // _WINDOW * _WINDOW, :_SHAPE].reshape(
        -1, _WINDOW, min(_SHAPE, raw.frames.shape[1])
    )
    if len(windows) < 10 * count:
        raise InputError(f"The training audio is too short to find {count} backgrounds in.")
    quietest = np.argsort(windows[:, :, :1], axis=1)[:, :_QUIET]
    floors = np.take_along_axis(windows, quietest, axis=1).mean(axis=1, dtype=np.float64)
    centres, cluster = kmeans2(floors, count, iter=30, minit="++", rng=0)
    rank = np.argsort(np.argsort(centres[:, 0]))
    return np.pad(np.repeat(rank[cluster], _WINDOW), (0, len(raw.frames) % _WINDOW), constant_values=-1)
