"""Train, dev and test: as the corpus gives them, or held out by speaker."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

from hubbub.corpus.copies import find_copies
from hubbub.corpus.screening import Screened
from hubbub.corpus.settings import Splitting

_MIN_SPEAKERS = 3  # with fewer, a whole speaker is too much to take from training


def complete_splits(given: dict[str, list[Screened]], splitting: Splitting) -> dict[str, list[Screened]]:
    """Fill an empty dev or test split from training, and reject audio that two splits share."""
    splits = dict(given)
    total = sum(item.utterance.duration for item in splits["train"])
    for split, share in (("test", splitting.test), ("dev", splitting.dev)):
        if not splits[split]:
            splits["train"], splits[split] = _hold_out(splits["train"], share * total, splitting.seed)
    splits["dev"] = _without(splits["dev"], splits["test"], "test")
    for split in ("test", "dev"):
        splits["train"] = _without(splits["train"], splits[split], split)
    return splits


def _hold_out(items: list[Screened], seconds: float, seed: int) -> tuple[list[Screened], list[Screened]]:
    """The items to keep, and about `seconds` of them to hold out."""
    speakers = {item.utterance.speaker for item in items if item.utterance.audio}
    key: Callable[[Screened], str] = (
        (lambda item: item.utterance.speaker)
        if len(speakers) >= _MIN_SPEAKERS
        else (lambda i: i.utterance.id)
    )
    durations: dict[str, float] = defaultdict(float)
    for item in items:
        durations[key(item)] += item.utterance.duration
    # Ordering by a hash keeps the choice much the same when the corpus grows.
    order = sorted(
        (name for name in durations if durations[name]),
        key=lambda name: hashlib.sha256(f"{seed} {name}".encode()).digest(),
    )
    held, missing = set(), seconds
    for name in order[:-1]:  # One stays for training.
        if durations[name] < 2 * missing:  # It brings the total closer.
            held.add(name)
            missing -= durations[name]
    if not held and len(order) > 1:
        held.add(min(order, key=durations.__getitem__))
    return [item for item in items if key(item) not in held], [item for item in items if key(item) in held]


def _without(items: list[Screened], others: Sequence[Screened], split: str) -> list[Screened]:
    """Leave out items whose very speech is in another split: scoring on it would flatter the model."""
    copies = find_copies(items, others)
    return [
        replace(item, left_out=f"also in {split}") if n in copies else item for n, item in enumerate(items)
    ]
