"""Assessing the pronunciation of prompted speech."""
