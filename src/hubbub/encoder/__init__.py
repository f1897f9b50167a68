"""Pretrained speech encoders: from samples to the states of some of their layers."""
