"""Train, dev and test: as the corpus gives them, or held out by speaker or by utterance."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from operator import attrgetter

import numpy as np

from hubbub.corpus.copies import find_copies
from hubbub.corpus.metadata import tidy_name
from hubbub.corpus.reading import Reading
from hubbub.corpus.screening import Screened

_MIN_SPEAKERS = 4.5  # as many equal ones as would be as varied; with fewer, training cannot spare one
_LEAST_FILLED = 1 / 3  # of a split's share, by whole speakers
_SPEAKER = attrgetter("utterance.speaker")
_UTTERANCE = attrgetter("utterance.id")

type Splits = dict[str, list[Screened]]
type Key = Callable[[Screened], str]


def complete_splits(given: Splits, reading: Reading) -> Splits:
    """Fill an empty dev or test split from training, and leave out speech that two splits share."""
    splitting = reading.settings.split
    wishes = {"test": splitting.test, "dev": splitting.dev}
    splits = dict(given)
    for split, speakers in wishes.items():
        if isinstance(speakers, tuple):
            _move_speakers(splits, split, set(map(tidy_name, speakers)), reading)
    shares = {
        split: share for split, share in wishes.items() if not splits[split] and not isinstance(share, tuple)
    }
    if shares:
        splits |= _held_out(splits["train"], shares, reading)
    splits["dev"] = _without(splits["dev"], splits["test"], "test")
    for split in ("test", "dev"):
        splits["train"] = _without(splits["train"], splits[split], split)
    return splits


def _move_speakers(splits: Splits, split: str, speakers: set[str], reading: Reading) -> None:
    known = set(map(_SPEAKER, splits["train"] + splits[split]))
    if unknown := sorted(speakers - known):
        reading.problems.append(
            f"`split.{split}`: the training part has no speaker {', '.join(unknown)}. "
            f"It has {', '.join(sorted(known)[:12])}{' and more' * (len(known) > 12)}."
        )
    splits[split] = splits[split] + [item for item in splits["train"] if _SPEAKER(item) in speakers]
    splits["train"] = [item for item in splits["train"] if _SPEAKER(item) not in speakers]


def _held_out(items: list[Screened], shares: Mapping[str, float], reading: Reading) -> Splits:
    """By speaker if that is asked for, or gives splits that are fair to train and to test on."""
    splitting = reading.settings.split
    names = " and ".join(reversed(list(shares)))
    durations = _durations(items, _SPEAKER)
    if splitting.by == "speaker" and 0 < len(durations) <= len(shares):
        reading.problems.append(
            f"`split.by`: too few speakers ({len(durations)}) for training as well as {names}."
        )
    cause = "`split` says so"
    if splitting.by != "utterance":
        splits = _divide(items, shares, _SPEAKER, splitting.seed)
        if splitting.by or not (cause := _unfairness(durations, splits, shares)):
            return splits
    reading.notes.append(
        f"Utterances are held out for {names}, not whole speakers, as {cause}. "
        "The results are for voices that training has heard."
    )
    return _divide(items, shares, _UTTERANCE, splitting.seed)


def _unfairness(durations: Mapping[str, float], splits: Splits, shares: Mapping[str, float]) -> str:
    """Why speakers of these durations should not be held out as they are in `splits`."""
    if len(durations) < _MIN_SPEAKERS:
        return "there is one speaker" if len(durations) == 1 else f"there are only {len(durations)} speakers"
    total = sum(durations.values())
    parts = np.sort(list(durations.values()))[::-1] / total
    factors = [
        sum(item.utterance.duration for item in splits[s]) / total / share for s, share in shares.items()
    ]
    if 1 / np.square(parts).sum() >= _MIN_SPEAKERS and min(factors) >= _LEAST_FILLED:
        return ""
    main = int(np.searchsorted(parts.cumsum(), 0.5)) + 1
    return f"{parts[:main].sum():.0%} of the speech is by {main} of {len(parts):,} speakers"


def _divide(items: list[Screened], shares: Mapping[str, float], key: Key, seed: int) -> Splits:
    durations = _durations(items, key)
    total = sum(durations.values())
    count = len(durations)
    destinations = {}
    for split, share in shares.items():
        # Many small speakers would fill a split, and leave training with a few large ones.
        most = max(round(min(2 * share, (share + 0.5) / 2) * count), 1) if key is _SPEAKER else count
        for name in _choose(durations, share * total, most, seed):
            destinations[name] = split
            del durations[name]
    return {
        split: [item for item in items if destinations.get(key(item), "train") == split]
        for split in ("train", *shares)
    }


def _choose(durations: Mapping[str, float], seconds: float, most: int, seed: int) -> list[str]:
    """At most `most` names that last about `seconds`, and never all."""
    # Ordering by a hash keeps the choice much the same when the corpus grows.
    order = sorted(durations, key=lambda name: hashlib.sha256(f"{seed} {name}".encode()).digest())
    chosen = []
    missing = seconds
    for name in order[:-1]:
        if durations[name] < 2 * missing:  # It brings the total closer.
            chosen.append(name)
            missing -= durations[name]
    chosen = sorted(chosen, key=durations.__getitem__, reverse=True)[:most]
    return chosen if chosen or len(order) < 2 else [min(order, key=durations.__getitem__)]


def _durations(items: Sequence[Screened], key: Key) -> dict[str, float]:
    """In seconds, of those that have any."""
    durations: dict[str, float] = defaultdict(float)
    for item in items:
        if item.utterance.duration:
            durations[key(item)] += item.utterance.duration
    return durations


def _without(items: list[Screened], others: Sequence[Screened], split: str) -> list[Screened]:
    """Leave out items whose very speech is in another split: scoring on it would flatter the model."""
    copies = find_copies(items, others)
    return [
        replace(item, left_out=f"also in {split}") if n in copies else item for n, item in enumerate(items)
    ]
