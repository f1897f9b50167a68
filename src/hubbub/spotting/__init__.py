"""Keyword spotting, and its figure of merit."""
