"""Forced alignment of transcripts of any length."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hubbub.acoustic.marks import frames_of, word_marks
from hubbub.arrays import Ints
from hubbub.events.tags import ONE_CLASS, classes_of, is_mark, split_at_words
from hubbub.frontend.features import Features
from hubbub.inference import anchors
from hubbub.inference.adaptation import adapt_to_transcripts
from hubbub.inference.annotation import Annotation
from hubbub.inference.diagnostics import diagnose, not_aligned
from hubbub.inference.recogniser import Recogniser
from hubbub.inference.segmentation import Segments
from hubbub.inference.system import TrainedSystem
from hubbub.lang.lexicon import Lexicon
from hubbub.lang.vocabulary import Vocabulary
from hubbub.search.align import Aligner
from hubbub.search.compose import LexiconFst
from hubbub.search.graphs import compile_graph, make_lexicon_fst
from hubbub.workers import Workers

ABSENT_COST = 2.0
"""The graph cost of passing over a tagged event, which a transcriber may have put in the wrong place."""

type Transcripts = Sequence[Sequence[str]]
"""Words and event tags."""


class Passage(NamedTuple):
    """Some frames that are aligned in one search, up to the next passage's."""

    utterance: int
    first_frame: int
    tokens: Sequence[str]


def align(
    system: TrainedSystem, segments: Segments, transcripts: Transcripts, lexicon: Lexicon, workers: Workers
) -> list[list[Annotation]]:
    """For each utterance, passage by passage."""
    system = replace(system, decoding=replace(system.decoding, mllr=False))
    passages = [
        passage
        for n, tokens in enumerate(transcripts)
        for passage in _passages(system, segments, n, tokens, lexicon, workers)
    ]
    cut = segments.recut([each.first_frame for each in passages], [each.utterance for each in passages])
    aligner = make_aligner(system, [each.tokens for each in passages], cut.features.bounds, lexicon, workers)
    speech = adapt_to_transcripts(system, cut.features, aligner, workers)

    def annotate(n: int) -> Annotation:
        words = split_at_words(passages[n].tokens)[0]
        observations, gmm = speech.scored(n)
        clock = cut.clock(n)
        if not (path := aligner.best_path(n, observations, gmm)):
            return Annotation(
                doubts=not_aligned(words, clock if len(clock) else _moment(segments, passages[n]))
            )
        diagnostics = diagnose(path, observations, gmm, system.acoustic.hmms, words)
        return Annotation.of_path(
            system, path.alignment, path.views, words, clock, speech.frames(n), diagnostics
        )

    return cut.by_utterance(workers.map(annotate, range(len(passages))))


def make_aligner(
    system: TrainedSystem, transcripts: Transcripts, bounds: Ints, lexicon: Lexicon, workers: Workers
) -> Aligner:
    """`bounds` says where the frames of each transcript start."""
    labels, lexicon_fst = _labelled(system, transcripts, lexicon)
    return Aligner(labels, bounds, lexicon_fst, system.acoustic.hmms, workers)


def _labelled(
    system: TrainedSystem, transcripts: Transcripts, lexicon: Lexicon
) -> tuple[list[list[int]], LexiconFst]:
    phones = system.acoustic.hmms.phones
    tokens = {token for transcript in transcripts for token in transcript}
    used = Lexicon({word: lexicon.entries[word] for word in tokens if word in lexicon.entries})
    vocabulary = Vocabulary.of(used)
    marks = sorted(filter(is_mark, tokens - used.entries.keys()))  # The pieces of a word look like tags.
    tags = {tag: len(vocabulary.words) + n for n, tag in enumerate(marks)}
    events = []
    for classes in map(classes_of, tags):
        fitting = [
            phone for name, phone in phones.events.items() if classes and name in (*classes, ONE_CLASS)
        ]
        events.append([*(([phone], 0.0) for phone in fitting), ([], ABSENT_COST)])
    labels = [[tags.get(token) or vocabulary.number(token) for token in each] for each in transcripts]
    return labels, make_lexicon_fst(used, phones, system.decoding.event_cost, events)


def _moment(segments: Segments, passage: Passage) -> np.ndarray:
    """The clock of a passage that has no frames: the nearest frame's."""
    whole = segments.joined()
    number = whole.of(passage.utterance).start
    clock = whole.clock(number)
    return clock[[min(passage.first_frame - whole.features.bounds[number], len(clock) - 1)]]


def _passages(
    system: TrainedSystem,
    segments: Segments,
    utterance: int,
    tokens: Sequence[str],
    lexicon: Lexicon,
    workers: Workers,
) -> Iterator[Passage]:
    if not (numbers := segments.of(utterance)):
        return
    span = segments.features.span_of(numbers)
    words = split_at_words(tokens)[0]
    if not segments.is_long(utterance) or len(words) < anchors.AGREEMENT:
        yield Passage(utterance, span.start, tokens)
        return
    cuts = _cuts(system, segments.features.part(numbers), words, lexicon, workers)
    for (first, before), (end, after) in pairwise([*cuts, (span.stop - span.start, len(words))]):
        if end > first or after > before:
            yield Passage(utterance, span.start + first, words[before:after])


def _cuts(
    system: TrainedSystem, features: Features, words: Sequence[str], lexicon: Lexicon, workers: Workers
) -> list[tuple[int, int]]:
    """Recognise the segments of one utterance with a grammar of its own words, and see where that agrees."""
    hmms = system.acoustic.hmms
    [written], lexicon_fst = _labelled(system, [words], lexicon)
    unadapted = replace(system, decoding=replace(system.decoding, adapt=False))
    graph = compile_graph(anchors.biased_grammar(written), lexicon_fst, hmms)
    recogniser = Recogniser(unadapted, graph, workers)
    paths = recogniser.quick_paths(recogniser.adapt(features), range(len(features)))
    recognised: list[int] = []
    edges = [0]
    for path, offset in zip(paths, features.bounds.tolist(), strict=False):
        if path:
            spans = list(map(frames_of, word_marks(path.alignment, hmms, [""] * len(path.words))))
            recognised += path.words[: len(spans)].tolist()
            edges += (offset + edge for span in spans for edge in (span.start, span.stop))
    gaps = list(zip(edges[::2], [*edges[1::2], len(features.frames)], strict=True))
    return anchors.cuts(written, recognised, gaps)
