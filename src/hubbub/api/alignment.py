"""Aligning transcripts of any length."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, pairwise

import numpy as np

from hubbub.acoustic.segments import word_marks
from hubbub.api import anchors
from hubbub.api.doubts import doubts_of, misfits, unaligned
from hubbub.api.forced import ForcedDecoder, spelt
from hubbub.api.hearing import Heard, is_long
from hubbub.api.stored import Stored
from hubbub.api.tiers import Tiers, frames_of
from hubbub.arrays import Ints
from hubbub.events.tags import split_at_words
from hubbub.frontend.features import Features
from hubbub.lang.lexicon import Lexicon
from hubbub.search.words import compile_graph


@dataclass(frozen=True)
class Passage:
    """Some frames that are aligned in one search, up to the next passage's."""

    utterance: int
    first: int
    tokens: Sequence[str]


def align(stored: Stored, heard: Heard, lexicon: Lexicon) -> list[list[Tiers]]:
    """For each utterance, passage by passage."""
    hmms, found = stored.acoustic.hmms, [list[Tiers]() for _ in heard.utterances]
    passages = [passage for n in range(len(found)) for passage in _passages(stored, heard, n, lexicon)]
    decoder = ForcedDecoder(stored, [passage.tokens for passage in passages], lexicon)
    speech = decoder.adapt(_cut(heard, passages))

    def tiers_of(n: int, alignment: Ints, views: Ints) -> Tiers:
        words, span = split_at_words(passages[n].tokens)[0], speech.features.span(n)
        if not alignment.any():
            last = heard.features.span_of(heard.pieces(passages[n].utterance)).stop - 1
            return Tiers(
                doubts=unaligned(
                    words, heard.clock[span] if len(alignment) else heard.clock[[min(span.start, last)]]
                )
            )
        misfit = misfits(decoder.mixtures(speech.voice(n)), speech.heard(n), hmms.pdf[alignment], views)
        tiers = Tiers.along(stored, alignment, views, words, heard.clock[span])
        return replace(tiers, doubts=doubts_of(alignment, hmms, words, misfit, heard.clock[span]))

    def finish(own: range) -> list[Tiers]:
        cuts, paths = (
            speech.features.part(own).bounds[1:-1],
            decoder.align(speech, own, speech.voice(own.start)),
        )
        return list(map(tiers_of, own, *(np.split(each, cuts) for each in paths)))

    results = chain.from_iterable(stored.workers.map(finish, speech.features.by_speaker))
    for passage, tiers in zip(passages, results, strict=True):
        found[passage.utterance].append(tiers)
    return found


def _cut(heard: Heard, passages: Sequence[Passage]) -> Features:
    """The same frames, with a piece for each passage."""
    features, firsts = heard.features, [passage.first for passage in passages]
    # A passage without frames may lie at the very end of its utterance.
    lasts = [heard.pieces(passage.utterance)[-1] for passage in passages]
    pieces = np.minimum(np.searchsorted(features.bounds, firsts, "right") - 1, lasts)
    return Features(features.frames, np.array([*firsts, len(features.frames)]), features.speakers[pieces])


def _passages(stored: Stored, heard: Heard, utterance: int, lexicon: Lexicon) -> Iterator[Passage]:
    if not (pieces := heard.pieces(utterance)):
        return
    span, tokens = heard.features.span_of(pieces), heard.utterances[utterance].words
    words = split_at_words(tokens)[0]
    if not is_long(heard.utterances[utterance]) or len(words) < anchors.AGREEMENT:
        yield Passage(utterance, span.start, tokens)
        return
    cuts = [*_cuts(stored, heard.features.part(pieces), words, lexicon), (span.stop - span.start, len(words))]
    for (first, before), (end, after) in pairwise(cuts):
        if end > first or after > before:
            yield Passage(utterance, span.start + first, words[before:after])


def _cuts(
    stored: Stored, features: Features, words: Sequence[str], lexicon: Lexicon
) -> list[tuple[int, int]]:
    """Recognise the pieces of one utterance with a grammar of its own words, and see where that agrees."""
    hmms, ([written], spellings) = stored.acoustic.hmms, spelt(stored, [words], lexicon)
    decoder = stored.unadapted.decoder(compile_graph(anchors.biased_grammar(written), spellings, hmms))
    paths = decoder.quick_paths(decoder.adapt(features), range(len(features)), stored.switch_cost)
    recognised, edges = list[int](), [0]
    for path, offset in zip(paths, features.bounds.tolist(), strict=False):
        if path:
            spans = list(map(frames_of, word_marks(path.alignment, hmms, [""] * len(path.words))))
            recognised += path.words[: len(spans)].tolist()
            edges += (offset + edge for span in spans for edge in (span.start, span.stop))
    return anchors.cuts(
        written, recognised, list(zip(edges[::2], [*edges[1::2], len(features.frames)], strict=True))
    )
