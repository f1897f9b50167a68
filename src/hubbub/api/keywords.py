"""Spotting keywords with a stored model."""

from collections.abc import Sequence

from hubbub.api.hearing import Heard
from hubbub.api.stored import Stored
from hubbub.api.tiers import Tiers, timed
from hubbub.corpus.utterance import Mark
from hubbub.lang.lexicon import Lexicon
from hubbub.spotting.spotter import Spotter

USUAL_THRESHOLD = -3.0
"""For a model that was not tuned for spotting."""


def spotter_of(stored: Stored, keywords: Lexicon) -> Spotter:
    card = stored.card
    return Spotter(
        stored.acoustic,
        keywords,
        stored.workers,
        card.spot_filler,
        card.decode,
        stored.backgrounds,
        card.backgrounds,
    )


def spot(spotter: Spotter, heard: Heard, threshold: float) -> list[Sequence[Tiers]]:
    pieces = []
    for piece, found in enumerate(spotter(heard.features)):
        hits = [hit for hit in found if hit.score >= threshold]
        spans = timed((Mark(*hit[:3]) for hit in hits), heard.clock[heard.features.span(piece)])
        pieces.append(
            Tiers([span._replace(score=round(hit.score, 2)) for span, hit in zip(spans, hits, strict=True)])
        )
    return [[pieces[n] for n in heard.pieces(own)] for own in range(len(heard.utterances))]
