"""Mixing two backoff models into one."""

import numpy as np

from hubbub.lang.backoff import ROOT, BackoffModel
from hubbub.lang.kneser_ney import with_fitting_backoffs


def interpolate(first: BackoffModel, second: BackoffModel, weight: float) -> BackoffModel:
    """The n-grams of both, with `weight` of the second's probability. They must have the same words."""
    mixed = BackoffModel(first.size)
    parts = ((first, 1 - weight), (second, weight))
    # For each part: where its nodes lie in the mixture, and which of them each of the mixture's reaches.
    placed = [np.array([ROOT]) for _ in parts]
    reached = [np.array([ROOT]) for _ in parts]
    for order in range(max(len(first.orders), len(second.orders))):
        keys = []
        for (model, _), places in zip(parts, placed, strict=True):
            parents, words = model.split(model.orders[order] if order < len(model.orders) else slice(0))
            keys.append(places[parents] * mixed.size + words)
        union = np.union1d(*keys)
        parents, words = np.divmod(union, mixed.size)
        probability = np.zeros(len(union))
        for n, (model, share) in enumerate(parts):
            given, nodes = model.step(reached[n][parents], words)
            probability += share * given
            reached[n] = np.append(reached[n], nodes)
            placed[n] = np.append(placed[n], len(mixed.keys) + np.searchsorted(union, keys[n]))
        mixed.add_order(union, probability)
    return with_fitting_backoffs(mixed)
