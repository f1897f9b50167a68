"""Phones, their HMMs and Gaussian mixtures, and the scorer."""
