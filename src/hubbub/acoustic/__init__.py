"""Gaussian mixtures, their statistics and their training."""
