"""Score one system on one split, and keep the outcome in a folder."""

import json
import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path

from hubbub.corpus.utterance import Mark, Utterance
from hubbub.scoring.annotations import write_ctm
from hubbub.scoring.errors import Alignment, ErrorCounts, aligned_pairs
from hubbub.scoring.sclite import align
from hubbub.scoring.tsv import decimals, write_tsv
from hubbub.text.normalise import is_event

COUNT_COLUMNS = ("words", "sub", "del", "ins", "wer")
CONFUSIONS = "confusions.tsv"


@dataclass(frozen=True)
class Word:
    """A recognised word."""

    text: str
    start: float
    """Seconds from the start of the utterance."""
    duration: float
    confidence: float


@dataclass(frozen=True)
class ScoredUtterance:
    """What the tables need to know about an utterance."""

    id: str
    speaker: str
    metadata: Mapping[str, str]
    alignment: Alignment

    @cached_property
    def counts(self) -> ErrorCounts:
        return ErrorCounts.of(self.alignment)


@dataclass(frozen=True)
class Outcome:
    """One system's result on one split."""

    utterances: tuple[ScoredUtterance, ...]
    rtf: float
    """Seconds of decoding for each second of audio."""
    metrics: Mapping[str, float]

    @cached_property
    def counts(self) -> ErrorCounts:
        return total_errors(self.utterances)


def total_errors(utterances: Iterable[ScoredUtterance]) -> ErrorCounts:
    return ErrorCounts.of("".join(utterance.alignment for utterance in utterances))


def score(
    utterances: Sequence[Utterance],
    hypotheses: Mapping[str, Sequence[Word]],
    seconds: float,
    metrics: Mapping[str, float],
    folder: Path,
) -> Outcome:
    """Write hypotheses.txt, hypotheses.ctm, utterances.tsv and outcome.json into `folder`.

    `hypotheses` goes by utterance id, and the words of an utterance that it lacks count as deleted.
    `seconds` is the time that decoding took. `metrics` are any other figures for metrics.tsv.
    """
    if strays := hypotheses.keys() - {utterance.id for utterance in utterances}:
        raise ValueError(f"Hypotheses for utterances outside the split: {sorted(strays)[:5]}")
    recognised = [[word for word in hypotheses.get(u.id, ()) if not is_event(word.text)] for u in utterances]
    texts = [[word.text for word in words] for words in recognised]
    alignments = align([(u.words, text) for u, text in zip(utterances, texts, strict=True)])
    audio = sum(u.duration for u in utterances if u.audio is not None)
    outcome = Outcome(
        tuple(
            ScoredUtterance(u.id, u.speaker, dict(u.metadata), a)
            for u, a in zip(utterances, alignments, strict=True)
        ),
        seconds / audio if audio else math.nan,
        {name: float(value) for name, value in metrics.items()},
    )

    folder.mkdir(parents=True, exist_ok=True)
    lines = (f"{u.id}\t{' '.join(text)}\n" for u, text in zip(utterances, texts, strict=True))
    (folder / "hypotheses.txt").write_text("".join(lines), encoding="utf-8")
    marks = [[Mark(w.text, w.start, w.start + w.duration) for w in words] for words in recognised]
    confidences = [[word.confidence for word in words] for words in recognised]
    write_ctm(utterances, marks, folder / "hypotheses.ctm", confidences)
    write_tsv(
        folder / "utterances.tsv",
        ("utterance", "speaker", *COUNT_COLUMNS, "reference", "hypothesis"),
        (
            (u.id, u.speaker, *count_fields(scored.counts), " ".join(u.words), " ".join(text))
            for u, scored, text in zip(utterances, outcome.utterances, texts, strict=True)
        ),
    )
    pairs = Counter(
        p for a, u, t in zip(alignments, utterances, texts, strict=True) for p in aligned_pairs(a, u.words, t)
    )
    rows = [
        ("word", *pair, n)
        for pair, n in sorted(pairs.items(), key=lambda i: (-i[1], i[0]))
        if pair[0] != pair[1]
    ]
    write_tsv(folder / CONFUSIONS, ("unit", "reference", "hypothesis", "count"), rows)
    (folder / "outcome.json").write_text(json.dumps(asdict(outcome)), encoding="utf-8")
    return outcome


def read_outcome(folder: Path) -> Outcome:
    """The outcome that `score` kept in `folder`."""
    stored = json.loads((folder / "outcome.json").read_bytes())
    return Outcome(
        tuple(ScoredUtterance(**fields) for fields in stored["utterances"]), stored["rtf"], stored["metrics"]
    )


def count_fields(counts: ErrorCounts) -> tuple[int, int, int, int, str]:
    """The values of `COUNT_COLUMNS`."""
    return counts.words, counts.sub, counts.deleted, counts.ins, decimals(counts.wer)
