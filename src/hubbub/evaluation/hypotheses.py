"""Reading and scoring another recogniser's output."""

import logging
import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from hubbub.corpus.utterance import Utterance
from hubbub.errors import InputError
from hubbub.formats.recording import Channel, channels_of, numbered, rttm_name
from hubbub.scoring.scored_set import HypothesisWord, score
from hubbub.text.files import read_lines
from hubbub.text.normalise import normalise
from hubbub.text.settings import TextSettings

log = logging.getLogger(__name__)

MOST_MISSING = 0.2
"""The share of a split's utterances that a file may lack. With more, it was made from other speech."""
_TRN_LINE = re.compile(r"(.*)\(([^()]+)\)")

type Hypotheses = dict[str, list[HypothesisWord]]
"""By utterance id."""


def read_hypotheses(
    path: Path, utterances: Sequence[Utterance], text: TextSettings, encoding: str
) -> Hypotheses:
    """Normalised as the corpus is. `utterances` are all of its own, as a CTM may cover whole recordings."""
    lines = read_lines(path, encoding)
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix == ".ctm":
        return _read_ctm(path, lines, utterances, text)
    hypotheses: Hypotheses = {}
    for number, line in lines:
        if suffix != ".trn":
            name, *rest = line.split("\t" if "\t" in line else None, 1)
            written = "".join(rest)
        elif match := _TRN_LINE.fullmatch(line):
            written, name = match.groups()
        else:
            raise InputError(f"{path}:{number}: a line of a TRN file ends in an utterance's id, in brackets.")
        name = unicodedata.normalize("NFC", name.strip())
        if name in hypotheses:
            raise InputError(f"{path}:{number}: `{name}` was given before.")
        hypotheses[name] = [
            HypothesisWord(word, math.nan, math.nan, math.nan) for word in normalise(written, text)
        ]
    return hypotheses


def score_hypotheses(
    path: Path, hypotheses: Hypotheses, splits: Mapping[str, Sequence[Utterance]], folders: Mapping[str, Path]
) -> None:
    """Dev is scored only if the file covers it."""
    ids = {split: {utterance.id for utterance in utterances} for split, utterances in splits.items()}
    if shared := sorted(ids.get("dev", set()) & ids["test"] & hypotheses.keys()):
        raise InputError(f"{path}: `{shared[0]}` is an utterance of both dev and test. Give them other ids.")
    for split, utterances in splits.items():
        missing = [
            utterance.id for utterance in utterances if utterance.audio and utterance.id not in hypotheses
        ]
        if len(missing) > MOST_MISSING * len(utterances):
            if split == "dev":
                continue
            raise InputError(
                f"{path} has nothing for {len(missing):,} of the {len(utterances):,} test utterances, "
                f"such as `{missing[0]}`. To compare on a sample, use `select`."
            )
        if missing:
            log.warning("%s lacks %d %s utterances, whose words count as deleted.", path, len(missing), split)
        found = {name: hypotheses[name] for name in ids[split] & hypotheses.keys()}
        scored = score(utterances, found, math.nan, {"missing_utterances": len(missing)}, folders[split])
        log.info("%s WER %.2f%%", split, scored.counts.wer)


def _read_ctm(
    path: Path, lines: Iterator[tuple[int, str]], utterances: Sequence[Utterance], text: TextSettings
) -> Hypotheses:
    """A word goes to the utterance nearest to its middle. A line may name an utterance in place of a file."""
    by_channel: dict[Channel, list[Utterance]] = defaultdict(list)
    for (file, channel), utterance in zip(channels_of(utterances), utterances, strict=True):
        by_channel[_comparable(file, channel)].append(utterance)
    spans = {
        place: np.array([(each.start, each.start + each.duration) for each in members]).T
        for place, members in by_channel.items()
    }
    by_id = {rttm_name(utterance.id): utterance for utterance in utterances}
    hypotheses: Hypotheses = defaultdict(list)
    for number, line in lines:
        if line.startswith(";;"):
            continue
        try:
            file, channel, first, length, written, *rest = line.split()
            start = float(first)
            duration = float(length)
            confidence = float(rest[0]) if rest and rest[0] not in ("NA", "<NA>") else math.nan
            if not (math.isfinite(start + duration) and duration >= 0):
                raise ValueError
        except ValueError:
            raise InputError(
                f"{path}:{number}: a line of a CTM file has a file, a channel, a start, a duration, a word "
                "and perhaps a confidence."
            ) from None
        if (place := _comparable(file, channel)) in by_channel:
            middle = start + duration / 2
            starts, ends = spans[place]
            utterance = by_channel[place][np.maximum(starts - middle, middle - ends).argmin()]
            start -= utterance.start
        elif rttm_name(file) in by_id:
            utterance = by_id[rttm_name(file)]
        else:
            continue
        hypotheses[utterance.id] += (
            HypothesisWord(word, start, duration, confidence) for word in normalise(written, text)
        )
    return {name: sorted(words, key=lambda word: word.start) for name, words in hypotheses.items()}


def _comparable(file: str, channel: str) -> Channel:
    """The channels A and B are 1 and 2."""
    letter = channel.upper()
    return (
        numbered(rttm_name(file), "AB".index(letter)) if letter in ("A", "B") else (rttm_name(file), channel)
    )
