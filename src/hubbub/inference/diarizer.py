"""Segments of one speaker each: a quick pass finds words and phones, and the words are clustered by voice."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from hubbub.acoustic.marks import frames_of, word_marks
from hubbub.arrays import Ints, bounds_of
from hubbub.corpus.utterance import Utterance
from hubbub.diarization.clustering import CEPSTRA, SpokenWords, cluster_speakers
from hubbub.frontend.extract import extract
from hubbub.frontend.features import Features
from hubbub.frontend.settings import Frontend
from hubbub.frontend.spectral import SpectralExtractor
from hubbub.inference.adaptation import AdaptedSpeech
from hubbub.inference.recogniser import Recogniser
from hubbub.inference.segmentation import Region, Segments, segment, segments_of
from hubbub.progress import progress

BANDS = 64
"""Of the filter bank under the cepstra that tell voices apart, whatever the model's own front end is."""


def diarize(
    recogniser: Recogniser, utterances: Sequence[Utterance], raw: Features, count: int | None
) -> Segments:
    """Each utterance's segments lie speaker by speaker, in the order in which those first speak."""
    settings = recogniser.system.extractor.settings
    segments = segment(raw, settings, range(len(raw)))
    regions: list[Region] = []
    for n, alignments in enumerate(segments.by_utterance(_alignments(recogniser, segments))):
        stretches = [
            range(frames[0], frames[-1] + 1) for frames in map(segments.frame_numbers, segments.of(n))
        ]
        edges, speakers = _speakers_of_words(recogniser, utterances[n], stretches, alignments, count)
        turns = sorted(cut_at_changes(stretches, edges, speakers), key=lambda turn: turn[1])
        regions += (Region(n, frames, (n, speaker)) for frames, speaker in turns)
    return segments_of(raw, regions, settings)


def cut_at_changes(stretches: Sequence[range], edges: Ints, speakers: Ints) -> Iterator[tuple[range, int]]:
    """Parts of the stretches, each with its speaker. edges: [words, 2], the words' first and end frames.

    A cut lies in the middle between two words. A stretch without words goes to the speaker before it.
    """
    for stretch in stretches:
        first, end = np.searchsorted(edges[:, 0], [stretch.start, stretch.stop])
        if first == end:
            yield stretch, int(speakers[max(first - 1, 0)]) if len(speakers) else 0
            continue
        changes = first + 1 + np.flatnonzero(np.diff(speakers[first:end]))
        cuts = (edges[changes - 1, 1] + edges[changes, 0]) // 2
        for (start, stop), word in zip(
            pairwise([stretch.start, *cuts, stretch.stop]), [first, *changes], strict=True
        ):
            yield range(start, stop), int(speakers[word])


def _alignments(recogniser: Recogniser, segments: Segments) -> Iterator[Ints]:
    """Of each segment, without adaptation. It is empty where no path is found."""
    system = recogniser.system
    projected = segments.features.project(system.acoustic.projection, recogniser.workers)
    speech = AdaptedSpeech(
        system, segments.features, projected, defaultdict(lambda: system.speaker_independent)
    )

    def search(n: int) -> Ints:
        path = recogniser.quick_path(n, *speech.scored(n))
        return path.alignment if path else np.zeros(0, np.int32)

    return progress(
        recogniser.workers.map(search, range(len(segments))), len(segments), "segments searched for speakers"
    )


def _speakers_of_words(
    recogniser: Recogniser,
    utterance: Utterance,
    stretches: Sequence[range],
    alignments: Sequence[Ints],
    count: int | None,
) -> tuple[Ints, Ints]:
    """The words' first and end frames, and their speakers."""
    hmms = recogniser.system.acoustic.hmms
    words = [
        (stretch.start + frames.start, alignment[frames])
        for stretch, alignment in zip(stretches, alignments, strict=True)
        for frames in map(frames_of, word_marks(alignment, hmms, [""] * len(alignment)))
    ]
    edges = np.array([(first, first + len(alignment)) for first, alignment in words], int).reshape(-1, 2)
    if not words:
        return edges, np.zeros(0, int)
    model = recogniser.system.extractor.settings
    extractor = SpectralExtractor(
        Frontend(rate=model.rate, window_ms=model.window_ms, bands=BANDS, cepstra=CEPSTRA)
    )
    _, roots = np.unique(["", *(phone.root for phone in hmms.phones.phones)], return_inverse=True)
    spoken = SpokenWords(
        cepstra=extract(extractor, utterance).values[np.concatenate([np.arange(*edge) for edge in edges])],
        phones=roots[hmms.phone[np.concatenate([alignment for _, alignment in words])]],
        bounds=bounds_of(edges[:, 1] - edges[:, 0]),
        gaps=edges[1:, 0] - edges[:-1, 1],
    )
    return edges, cluster_speakers(spoken, count)
