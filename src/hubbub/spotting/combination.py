"""Hits from the network, which hears only a keyword, and the lattices, which know its context."""

import math
from collections.abc import Collection, Iterable, Iterator, Sequence

from hubbub.spotting.network import LOWEST_SCORE, Hit, HitIndex, best_apart

POSTERIOR_WEIGHT = 2.0
LEAST_POSTERIOR = 1e-3
"""That of a keyword which the lattice lacks."""
EVEN_POSTERIOR = 0.5
"""At this, the lattice leaves the network's score as it is."""


def within_vocabulary(keywords: Iterable[str], vocabulary: Collection[str]) -> set[str]:
    """The keywords whose words the language model has."""
    return {keyword for keyword in keywords if all(word in vocabulary for word in keyword.split())}


def combine(network: Sequence[Hit], lattice: Sequence[Hit], known: Collection[str]) -> list[Hit]:
    """One utterance's, on the network's scale. A keyword that is not `known` keeps the network's hits."""
    unknown = (hit for hit in network if hit.keyword not in known)
    index = HitIndex(network)
    adapted = any(hit.adapted for hit in network)

    def rescored() -> Iterator[Hit]:
        for hit in lattice:
            if hit.keyword in known:
                heard = max([LOWEST_SCORE, *(other.score for other in index.overlapping(hit))])
                yield hit._replace(score=heard + _evidence(hit.score), adapted=adapted)
        for hit in network:
            if hit.keyword in known:
                yield hit._replace(score=hit.score + _evidence(0))

    return best_apart([*unknown, *rescored()])


def _evidence(posterior: float) -> float:
    return POSTERIOR_WEIGHT * math.log((posterior + LEAST_POSTERIOR) / EVEN_POSTERIOR)
