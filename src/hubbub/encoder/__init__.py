"""Pretrained speech encoders: from samples to the states of some of their layers."""

RATE = 16_000
"""Hz: that of the audio which all of them take."""
