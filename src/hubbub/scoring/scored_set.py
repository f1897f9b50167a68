"""Score one system on one split, and keep the result in a folder."""

import json
import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path

from hubbub.corpus.utterance import Mark, Utterance
from hubbub.formats.ctm import write_ctm
from hubbub.formats.tsv import Rows, decimals, write_tsv
from hubbub.scoring.characters import align_characters, are_single_characters, characters
from hubbub.scoring.errors import Alignment, ErrorCounts, aligned_pairs
from hubbub.scoring.oov import unknown_word_steps
from hubbub.scoring.optional import without_optional
from hubbub.scoring.sclite import Pair, align
from hubbub.text.normalise import is_event

COUNT_COLUMNS = ("words", "sub", "del", "ins", "wer")
CONFUSIONS = "confusions.tsv"


@dataclass(frozen=True)
class HypothesisWord:
    """A recognised word. Its times and confidence are NaN if the recogniser gave none."""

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
    character_alignment: Alignment = ""
    oov_steps: Alignment | None = None
    """Those of `alignment` that are due to unknown words. None if the system's vocabulary is not known."""

    @cached_property
    def counts(self) -> ErrorCounts:
        return ErrorCounts.of(self.alignment)


@dataclass(frozen=True)
class ScoredSet:
    """One system's result on one split."""

    utterances: tuple[ScoredUtterance, ...]
    rtf: float
    """Seconds of decoding for each second of audio."""
    metrics: Mapping[str, float]
    unspaced: bool = False
    """Whether the references are in a script without spaces, so that CER is the figure to report."""

    @cached_property
    def counts(self) -> ErrorCounts:
        return word_errors(self.utterances)

    def in_characters(self) -> "ScoredSet":
        """With characters in the place of words."""
        utterances = (replace(u, alignment=u.character_alignment, oov_steps=None) for u in self.utterances)
        return replace(self, utterances=tuple(utterances))


def word_errors(utterances: Iterable[ScoredUtterance]) -> ErrorCounts:
    return ErrorCounts.of("".join(utterance.alignment for utterance in utterances))


def character_errors(utterances: Iterable[ScoredUtterance]) -> ErrorCounts:
    return ErrorCounts.of("".join(utterance.character_alignment for utterance in utterances))


def oov_errors(utterances: Iterable[ScoredUtterance]) -> ErrorCounts | None:
    """The unknown words, and the errors due to them. None if the system's vocabulary is not known."""
    steps = [utterance.oov_steps for utterance in utterances if utterance.oov_steps is not None]
    return ErrorCounts.of("".join(steps)) if steps else None


def score(
    utterances: Sequence[Utterance],
    hypotheses: Mapping[str, Sequence[HypothesisWord]],
    seconds: float,
    metrics: Mapping[str, float],
    folder: Path,
    known_words: Collection[str] | None = None,
) -> ScoredSet:
    """Write hypotheses.txt, hypotheses.ctm, utterances.tsv, confusions.tsv and outcome.json into `folder`.

    `hypotheses` goes by utterance id, and the words of an utterance that it lacks count as deleted.
    `seconds` is the time that decoding took, or NaN. `metrics` are any other figures for metrics.tsv.
    `known_words` are those that the system's language model lists whole, if that is known.
    """
    if strays := hypotheses.keys() - {utterance.id for utterance in utterances}:
        raise ValueError(f"Hypotheses for utterances outside the split: {sorted(strays)[:5]}")
    recognised = [[word for word in hypotheses.get(u.id, ()) if not is_event(word.text)] for u in utterances]
    texts = [[word.text for word in words] for words in recognised]
    pairs = list(map(without_optional, utterances, texts))
    references = [[word for word in reference if not is_event(word)] for reference, _ in pairs]
    pairs = [(reference, text) for reference, (_, text) in zip(references, pairs, strict=True)]
    alignments = align(pairs)
    character_alignments = align_characters(pairs, alignments)
    known = None if known_words is None else frozenset(known_words)
    scored = []
    for n, u in enumerate(utterances):
        oov_steps = None if known is None else unknown_word_steps(alignments[n], references[n], known)
        metadata = dict(u.metadata)
        scored.append(
            ScoredUtterance(u.id, u.speaker, metadata, alignments[n], character_alignments[n], oov_steps)
        )
    audio = sum(u.duration for u in utterances if u.audio is not None)
    scored_set = ScoredSet(
        tuple(scored),
        seconds / audio if audio else math.nan,
        {name: float(value) for name, value in metrics.items()},
        are_single_characters([word for words in references for word in words]),
    )

    folder.mkdir(parents=True, exist_ok=True)
    _write_hypotheses(utterances, recognised, folder)
    rows: Rows = (
        (
            u.id,
            u.speaker,
            *_count_fields(s.counts),
            " ".join(reference if u.optional else u.words),
            " ".join(text),
        )
        for u, s, (reference, text) in zip(utterances, scored, pairs, strict=True)
    )
    write_tsv(
        folder / "utterances.tsv", ("utterance", "speaker", *COUNT_COLUMNS, "reference", "hypothesis"), rows
    )
    character_pairs = [(characters(reference), characters(text)) for reference, text in pairs]
    confusions = [
        *_confusions("word", pairs, alignments),
        *_confusions("character", character_pairs, character_alignments),
    ]
    write_tsv(folder / CONFUSIONS, ("unit", "reference", "hypothesis", "count"), confusions)
    (folder / "outcome.json").write_text(json.dumps(asdict(scored_set)), encoding="utf-8")
    return scored_set


def read_scored_set(folder: Path) -> ScoredSet:
    """The result that `score` kept in `folder`."""
    stored = json.loads((folder / "outcome.json").read_bytes())
    stored["utterances"] = tuple(ScoredUtterance(**fields) for fields in stored["utterances"])
    return ScoredSet(**stored)


def _write_hypotheses(
    utterances: Sequence[Utterance], recognised: Sequence[Sequence[HypothesisWord]], folder: Path
) -> None:
    """The CTM file leaves out words without times, and has confidences only if every word has one."""
    texts = (" ".join(word.text for word in words) for words in recognised)
    lines = (f"{u.id}\t{text}\n" for u, text in zip(utterances, texts, strict=True))
    (folder / "hypotheses.txt").write_text("".join(lines), encoding="utf-8")
    timed = [[word for word in words if math.isfinite(word.start + word.duration)] for words in recognised]
    marks = [[Mark(w.text, w.start, w.start + w.duration) for w in words] for words in timed]
    confidences = [[word.confidence for word in words] for words in timed]
    complete = all(math.isfinite(confidence) for row in confidences for confidence in row)
    write_ctm(utterances, marks, folder / "hypotheses.ctm", confidences if complete else ())


def _count_fields(counts: ErrorCounts) -> tuple[int, int, int, int, str]:
    """The values of `COUNT_COLUMNS`."""
    return counts.words, counts.sub, counts.deleted, counts.ins, decimals(counts.wer)


def _confusions(unit: str, pairs: Sequence[Pair], alignments: Sequence[Alignment]) -> Rows:
    """Each error with its count, commonest first. Ties are sorted, lest their order give away a sentence."""
    counts = Counter(
        (reference, hypothesis)
        for pair, alignment in zip(pairs, alignments, strict=True)
        for reference, hypothesis in aligned_pairs(alignment, *pair)
        if reference != hypothesis
    )
    return [(unit, *error, counts[error]) for error in sorted(counts, key=lambda e: (-counts[e], e))]
