"""Raters' scores for each phone: reading them, and assigning their phones to the words."""

from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from hubbub.corpus.metadata import HEADINGS, tidy_name
from hubbub.corpus.reading import AUDIO_SUFFIXES
from hubbub.corpus.tables import parse_number, read_table
from hubbub.corpus.utterance import Utterance
from hubbub.errors import InputError
from hubbub.lang.stress import base_phone

_HEADINGS = {
    "id": ("file_name", "filename", "file", *HEADINGS["id"]),
    "phones": ("transcription", "phones"),
    "scores": ("p_scores", "scores", "phone_scores"),
}

type Pronunciations = Sequence[tuple[str, ...]]


class Rating(NamedTuple):
    phones: tuple[str, ...]
    scores: tuple[float, ...]


def read_ratings(path: Path, encoding: str) -> dict[str, Rating]:
    """By utterance id, or by audio file name without its folders and suffix."""
    ratings: dict[str, Rating] = {}
    for number, row in read_table(path, encoding, _HEADINGS, list(_HEADINGS)):
        phones = row["phones"].split()
        scores = [parse_number(field) for field in row["scores"].split()]
        valid = [score for score in scores if score is not None and 0 <= score <= 2]
        if len(valid) < len(scores):
            raise InputError(f"{path}:{number}: each score must be a number from 0 to 2.")
        if len(valid) != len(phones) or not phones:
            raise InputError(f"{path}:{number}: there are {len(phones)} phones and {len(valid)} scores.")
        file = PureWindowsPath(tidy_name(row["id"]))
        rating = Rating(tuple(phones), tuple(valid))
        name = file.stem if file.suffix.lower() in AUDIO_SUFFIXES else tidy_name(row["id"])
        if ratings.setdefault(name, rating) != rating:
            raise InputError(f"{path}:{number}: {name} is listed twice, with different scores.")
    return ratings


def rating_of(utterance: Utterance, ratings: Mapping[str, Rating]) -> Rating | None:
    """An id that is a path goes by its last part too."""
    return ratings.get(utterance.id) or ratings.get(utterance.id.rpartition("/")[2])


def assign_to_words(phones: Sequence[str], words: Sequence[Pronunciations]) -> list[tuple[str, ...]]:
    """The rated `phones` as one run for each word, with the lexicon's stress where they agree with it."""
    plain = list(map(base_phone, phones))
    expected: list[str] = []
    owners: list[int] = []
    for number, pronunciations in enumerate(words):
        ahead = plain[len(expected) :]
        pronunciation = _nearest(pronunciations or [("?",)], ahead)
        expected += pronunciation
        owners += [number] * len(pronunciation)
    runs: list[list[str]] = [[] for _ in words]
    matcher = SequenceMatcher(None, list(map(base_phone, expected)), plain, autojunk=False)
    for kind, first, end, start, stop in matcher.get_opcodes() if words else ():
        for n in range(start, stop):
            at = first + (n - start) * (end - first) // (stop - start) if end > first else max(first - 1, 0)
            runs[owners[at]].append(expected[at] if kind == "equal" and phones[n] == plain[n] else phones[n])
    return list(map(tuple, runs))


def _nearest(pronunciations: Pronunciations, phones: Sequence[str]) -> tuple[str, ...]:
    """The pronunciation that agrees best with the start of `phones`."""

    def agreement(pronunciation: tuple[str, ...]) -> int:
        return sum(1 if base_phone(a) == b else -1 for a, b in zip(pronunciation, phones, strict=False))

    return max(pronunciations, key=agreement)
