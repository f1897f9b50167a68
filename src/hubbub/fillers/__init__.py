"""Filler models, and what they serve: isolated words, keyword spotting and pronunciation assessment."""
