"""Align spellings with pronunciations, so that each letter gets the phones that it stands for."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hubbub.lang.backoff import Floats

Graphone = tuple[str, tuple[str, ...]]
"""A letter and its phones, of which there may be none."""
Example = tuple[str, tuple[str, ...]]
"""A word's letters and its phones."""

ITERATIONS = 5
MAX_SPAN = 5  # Phones to a letter; a syllabic script needs more than an alphabet's two.
PRIOR = 0.1  # The first weight of a graphone falls by this for each phone more or fewer than one.


@dataclass(frozen=True)
class _ExampleBatch:
    """Words of the same numbers of letters and phones."""

    examples: list[Example]
    arcs: NDArray[np.int32]
    """(letters, span + 1, phones + 1, words): the id of letter i with the k phones before position j."""


def align(examples: Sequence[Example]) -> list[list[Graphone]]:
    """The likeliest graphones of each example, by EM. Those with too many phones a letter are left out."""
    needed = sorted(-(-len(phones) // len(letters)) for letters, phones in examples)
    span = min(max(needed[len(needed) * 98 // 100], 2), MAX_SPAN)
    batches, weights = _batches([e for e in examples if len(e[1]) <= span * len(e[0])], span)
    if not batches:
        return []
    for _ in range(ITERATIONS):
        counts = np.zeros_like(weights)
        for batch in batches:
            counts += np.bincount(batch.arcs.ravel(), _posteriors(weights[batch.arcs]).ravel(), len(weights))
        weights = np.maximum(counts / counts.sum(), 1e-12) * 30  # The factor keeps long words from underflow.
    return [path for batch in batches for path in _best_paths(batch, weights)]


def _batches(examples: Sequence[Example], span: int) -> tuple[list[_ExampleBatch], Floats]:
    """The examples by shape, and each graphone's first weight. Phones are compared without stress."""
    shapes = defaultdict(list)
    for example in examples:
        shapes[len(example[0]), len(example[1])].append(example)
    bare: dict[str, int] = {}
    distinct = sorted({phone for _, phones in examples for phone in phones})
    number = {phone: bare.setdefault(phone.rstrip("012") or phone, len(bare) + 1) for phone in distinct}
    alphabet = {letter: i for i, letter in enumerate(sorted({c for word, _ in examples for c in word}))}
    ids: dict[int, int] = {}
    batches = []
    base = len(bare) + 1
    for (_, length), group in sorted(shapes.items()):
        letters = np.array([[alphabet[letter] for letter in word] for word, _ in group]).T
        phones = np.array([[number[phone] for phone in pronunciation] for _, pronunciation in group]).T
        runs = np.zeros((span + 1, length + 1, len(group)), dtype=np.int64)  # Phones as digits of a number.
        for k in range(1, span + 1):
            runs[k, 1:] = runs[k - 1, :-1] * base + phones
        keys = runs * len(alphabet) + letters[:, None, None]
        local, which = np.unique(keys, return_inverse=True)
        known = np.array([ids.setdefault(key, len(ids)) for key in local.tolist()], dtype=np.int32)
        batches.append(_ExampleBatch(group, known[which].reshape(keys.shape)))
    lengths = np.searchsorted(base ** np.arange(span), [key // len(alphabet) for key in ids], side="right")
    return batches, PRIOR ** np.abs(lengths - 1.0)


def _forward(arcs: Floats, combine: np.ufunc) -> Floats:
    """(letters + 1, phones + 1, words): the weight of spelling j phones with i letters."""
    letters, spans, positions, words = arcs.shape
    alpha = np.zeros((letters + 1, positions, words))
    alpha[0, 0] = 1.0
    for i in range(letters):
        for k in range(min(spans, positions)):
            combine(alpha[i + 1, k:], alpha[i, : positions - k] * arcs[i, k, k:], out=alpha[i + 1, k:])
    return alpha


def _posteriors(arcs: Floats) -> Floats:
    letters, spans, positions, _ = arcs.shape
    alpha = _forward(arcs, np.add)
    beta = np.zeros_like(alpha)
    posteriors = np.zeros_like(arcs)
    beta[-1, -1] = 1.0 / np.maximum(alpha[-1, -1], 1e-250)
    for i in reversed(range(letters)):
        for k in range(min(spans, positions)):
            onward = arcs[i, k, k:] * beta[i + 1, k:]
            beta[i, : positions - k] += onward
            posteriors[i, k, k:] = alpha[i, : positions - k] * onward
    return posteriors


def _best_paths(batch: _ExampleBatch, weights: Floats) -> list[list[Graphone]]:
    arcs = weights[batch.arcs]
    letters, spans, positions, size = arcs.shape
    alpha = _forward(arcs, np.maximum)
    k = np.arange(spans)[:, None]
    words = np.arange(size)
    cuts = np.full((letters + 1, size), positions - 1)
    for i in reversed(range(letters)):
        end = cuts[i + 1]
        scores = alpha[i, np.maximum(end - k, 0), words] * arcs[i, k, end, words] * (k <= end)
        # Doubled letters tie exactly; the slight tilt settles every such tie the same way.
        cuts[i] = end - (scores * (1 + 1e-9 * k)).argmax(axis=0)
    return [
        [(letter, phones[cut[i] : cut[i + 1]]) for i, letter in enumerate(word)]
        for (word, phones), cut in zip(batch.examples, cuts.T.tolist(), strict=True)
        if cut[0] == 0
    ]
