"""Breaths, smacks, hesitations and the other sounds that a speaker makes between words."""
