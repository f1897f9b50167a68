"""Cutting a long transcript at places where a recogniser agrees with it.

One search through an hour would be lost for good after a passage that the transcript skips or adds.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from itertools import pairwise

import numpy as np

from hubbub.kaldi.fst import Fst, assemble, make_arcs

AGREEMENT = 3
"""So many words in a row must be recognised as they are written."""
PASSAGE = 5
"""Fewer words too many or too few may be the recogniser's fault."""
SHORTEST_PAUSE = 10
"""Frames. Less may be the closure of a plosive."""
_LEAVING = 3.0  # The cost of going on with a word that never follows in the transcript.


def biased_grammar(labels: Sequence[int]) -> Fst:
    """A bigram of one transcript, to start and end anywhere. State n follows word n; 0 follows any."""
    words = Counter(labels)
    pairs = Counter(pairwise(labels))
    rows = [(0, word, word, count / len(labels)) for word, count in words.items()]
    rows += [(first, second, second, count / words[first]) for (first, second), count in pairs.items()]
    rows += [(word, 0, 0, np.exp(-_LEAVING)) for word in words]
    sources, words_of, targets, probabilities = map(np.array, zip(*rows, strict=True))
    arcs = make_arcs(words_of, words_of, -np.log(probabilities), targets)
    return assemble(sources, arcs, np.zeros(max(words) + 1), 0)


def common_subsequence(first: Sequence[Hashable], second: Sequence[Hashable]) -> list[tuple[int, int]]:
    """The places in each of a longest one. Bit i of a row is 0 where the table's length rises."""
    places: dict[Hashable, int] = defaultdict(int)
    for i, item in enumerate(first):
        places[item] |= 1 << i
    rows = [ones := (1 << len(first)) - 1]
    for item in second:
        matches = rows[-1] & places[item]
        rows.append(((rows[-1] + matches) | (rows[-1] - matches)) & ones)
    pairs = []
    i = len(first) - 1
    j = len(second) - 1
    while i >= 0 and j >= 0:
        if rows[j + 1] >> i & 1:
            i -= 1
        elif rows[j] >> i & 1:
            pairs.append((i, j))
            i -= 1
            j -= 1
        else:
            j -= 1
    return pairs[::-1]


def cuts(
    written: Sequence[int], recognised: Sequence[int], gaps: Sequence[tuple[int, int]]
) -> list[tuple[int, int]]:
    """Rising pairs of a frame and the number of written words before it.

    `gaps` has the first frame and the end of the gap before each recognised word, and after the last. Cuts
    lie in pauses between agreed words, and around passages that the transcript skips or adds.
    """

    def phrases(words: Sequence[int]) -> list[tuple[int, ...]]:
        return list(zip(*(words[n:] for n in range(AGREEMENT)), strict=False))

    agreed = common_subsequence(phrases(written), phrases(recognised))
    inner = {(i + n, j + n) for i, j in agreed for n in range(1, AGREEMENT)}
    places = {(i, j) for i, j in inner if gaps[j][1] - gaps[j][0] >= SHORTEST_PAUSE}
    ends = [(0, 0), *((i + AGREEMENT, j + AGREEMENT) for i, j in agreed)]
    for end, start in zip(ends, [*agreed, (len(written), len(recognised))], strict=True):
        if abs((start[0] - end[0]) - (start[1] - end[1])) >= PASSAGE:
            places |= {end, start}
    found = [(0, 0)]
    for frame, count in sorted((sum(gaps[j]) // 2, i) for i, j in places):
        if count >= found[-1][1]:
            found.append((frame, count))
    return found
