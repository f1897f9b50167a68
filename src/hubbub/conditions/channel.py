"""What happens to speech between the mouth and the file: a room, a car's noise, and the recording level."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hubbub.arrays import Floats
from hubbub.conditions.segment import AudioSegment
from hubbub.conditions.settings import Car, Condition

CAR_CORNER = 200.0
"""Hz, above which the noise falls by 6 dB an octave."""
WHINE = 7500.0  # Hz
WHINE_BELOW = (13.0, 25.0)
"""dB below the utterance. At 13, the tone is about 3 dB below the peak of the speech's spectrum."""
REVERBERATION = 0.4
"""Seconds in which a synthetic room's echo falls by 60 dB. It has as much energy as the direct sound."""


def reverberate(
    segment: AudioSegment, responses: Sequence[Floats], random: np.random.Generator
) -> AudioSegment:
    """Through one of the room `responses`, or a synthetic one, at the same power and without delay."""
    if responses:
        response = responses[int(random.integers(len(responses)))]
    else:
        seconds = np.arange(round(REVERBERATION * segment.rate)) / segment.rate
        echo = random.normal(size=len(seconds)) * 1e-3 ** (seconds / REVERBERATION) * (seconds > 0.002)
        response = echo / np.linalg.norm(echo) + (seconds == 0)
    size = 1 << (len(segment.samples) + len(response)).bit_length()
    delay = int(np.abs(response).argmax())
    whole = np.fft.irfft(np.fft.rfft(segment.samples, size) * np.fft.rfft(response.astype(np.float32), size))
    reverberant = whole[delay : delay + len(segment.samples)]
    gain = np.linalg.norm(segment.samples) / (np.linalg.norm(reverberant) + 1e-10)
    return replace(segment, samples=reverberant * gain)


def add_car_noise(
    segment: AudioSegment, settings: Car, random: np.random.Generator, is_distant: bool
) -> AudioSegment:
    nearness = 0 if is_distant else settings.close_gain
    count = len(segment.samples)
    size = 1 << count.bit_length()
    shape = 1 / np.hypot(1, np.fft.rfftfreq(size, 1 / segment.rate) / CAR_CORNER)
    noise = np.fft.irfft(np.fft.rfft(random.normal(size=size)) * shape)[:count]
    sounds = [(noise, 0.0, float(random.choice(settings.snr)) + nearness)]
    if random.random() < settings.whine and segment.rate > 2 * WHINE:
        tone = np.sin(2 * np.pi * WHINE / segment.rate * np.arange(count))
        sounds.append((tone, 0.0, random.uniform(*WHINE_BELOW) + nearness))
    return replace(segment, samples=segment.mixed(segment.samples, sounds))


def at_level(samples: Floats, condition: Condition, random: np.random.Generator) -> Floats:
    """Never above full scale."""
    peak = max(float(np.abs(samples).max(initial=0)), 1e-10)
    wanted = 10 ** (random.uniform(min(condition.peak), max(condition.peak)) / 20) if condition.peak else peak
    return samples * (min(wanted * 10 ** ((condition.gain or 0) / 20), 1) / peak)
