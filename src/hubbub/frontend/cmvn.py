"""Cepstral mean and variance normalisation, for the frames of any front end."""

from dataclasses import replace

import numpy as np

from hubbub.arrays import Floats
from hubbub.frontend.extractor import Frames
from hubbub.frontend.features import Features, scratch
from hubbub.frontend.settings import Frontend

SPEECH_RANGE = 25.0
"""A frame counts as speech if it lies within this many dB of the loud ones."""
LEAST_DEVIATION = 1e-3


def counted_frames(reference: Frames, settings: Frontend) -> Floats:
    """Those that the statistics are taken from."""
    values, energy = reference
    if settings.cmvn_over == "speech" and not np.isnan(energy).all():
        return values[energy > np.nanpercentile(energy, 95) - SPEECH_RANGE]
    return values


def apply_cmvn(values: Floats, reference: Frames, settings: Frontend) -> Floats:
    """With the statistics of the `reference` frames."""
    if not settings.cmvn or not reference.length:
        return values
    counted = counted_frames(reference, settings)
    centred: Floats = values - counted.mean(axis=0, dtype=np.float64).astype(np.float32)
    if settings.unit_variance:
        centred /= np.maximum(counted.std(axis=0, dtype=np.float64), LEAST_DEVIATION).astype(np.float32)
    return centred


def normalise_speakers(raw: Features, settings: Frontend) -> Features:
    """Each speaker's frames by their own statistics."""
    frames = scratch(*raw.frames.shape)
    for span in map(raw.span_of, raw.by_speaker):
        frames[span] = apply_cmvn(raw.frames[span], Frames(raw.frames[span], raw.energy[span]), settings)
    return replace(raw, frames=frames)
