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
_COMPONENTS = 6  # Principal components that describe a background.


class SeedTimeline(NamedTuple):
    names: tuple[str, ...]
    timeline: Ints
    labelled: bool = False
    """Whether the timeline is known frame by frame, and not just guessed."""


def seed_timeline(utterances: Sequence[Utterance], features: Features, settings: Backgrounds) -> SeedTimeline:
    """From a column, else from labels, else by clustering."""
    if settings.column:
        values = [utterance.metadata.get(column_name(settings.column)) for utterance in utterances]
        names = _checked(tuple(sorted(set(filter(None, values)))), f"The column `{settings.column}`")
        return SeedTimeline(
            names, np.repeat([names.index(v) if v else -1 for v in values], np.diff(features.bounds))
        )
    if (names := label_names(utterances)) or settings.labels:
        _checked(names, str(settings.labels or "The condition"))
        return SeedTimeline(names, labelled_timeline(utterances, features.bounds, names), labelled=True)
    names = tuple(f"background{n + 1}" for n in range(settings.clusters))
    return SeedTimeline(names, _cluster(features, settings.clusters))


def _checked(names: tuple[str, ...], source: str) -> tuple[str, ...]:
    if not 2 <= len(names) <= MOST_BACKGROUNDS:
        raise InputError(
            f"{source} gives the training audio {len(names)} backgrounds; it takes 2 to {MOST_BACKGROUNDS}."
        )
    return names


def _cluster(features: Features, count: int) -> Ints:
    """K-means over the quietest frames of each window. Clusters are numbered from quiet to loud."""
    windows = len(features.frames) // _WINDOW
    if windows < 10 * count:
        raise InputError(f"The training audio is too short to find {count} backgrounds in.")
    energy = np.nan_to_num(features.energy, nan=float(np.nanmin(features.energy)))
    for span in map(features.span_of, features.by_speaker):
        energy[span] -= energy[span].mean()
    quietest = np.argsort(energy[: windows * _WINDOW].reshape(-1, _WINDOW))[:, :_QUIET]
    quietest += _WINDOW * np.arange(windows)[:, None]
    floors = features.frames[quietest].mean(axis=1, dtype=np.float64)
    directions = np.linalg.eigh(np.cov(floors.T)).eigenvectors[:, -_COMPONENTS:]
    cluster = kmeans2(floors @ directions, count, iter=30, minit="++", rng=0)[1]
    loudness = np.bincount(cluster, energy[quietest].mean(axis=1)) / np.bincount(cluster).clip(1)
    timeline = np.repeat(np.argsort(np.argsort(loudness))[cluster], _WINDOW)
    return np.pad(timeline, (0, len(features.frames) % _WINDOW), constant_values=-1)
